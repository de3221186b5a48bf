package inventory

import (
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxTextBytes    = catalog.MaxTextBytes
	maxListLength   = 1000
	maxProblems     = 100
	maxProblemRunes = 200

	unprocessable = "Unable to process JSON: "
)

// problems gathers everything that is wrong with a request.
type problems struct {
	found []string
	more  int
	// malformed is set by a wrong JSON type or an unknown field. These are a
	// 400, while a value that breaks a rule is a 422.
	malformed bool
}

func (p *problems) add(format string, args ...any) {
	if len(p.found) == maxProblems {
		p.more++
		return
	}
	p.found = append(p.found, text.OneLine(fmt.Sprintf(format, args...), maxProblemRunes))
}

func (p *problems) addMalformed(format string, args ...any) {
	p.malformed = true
	p.add(format, args...)
}

func (p *problems) checkText(name, value string, maxBytes int) {
	if len(value) > maxBytes {
		p.add("%s may not be longer than %d bytes", name, maxBytes)
	}
	if strings.ContainsRune(value, 0) || !utf8.ValidString(value) {
		p.add("%s must be UTF-8 text with no NUL characters", name)
	}
}

func (p *problems) list() []string {
	if p.more > 0 {
		return append(p.found, fmt.Sprintf("and %d more", p.more))
	}
	return p.found
}

// err is the refusal of a request body, or nil.
func (p *problems) err() error {
	switch {
	case p.malformed:
		return badRequest(http.StatusBadRequest, unprocessable+strings.Join(p.list(), "; "))
	case len(p.found) > 0:
		return refusalError{http.StatusUnprocessableEntity, violationsBody{p.list()}}
	}
	return nil
}
