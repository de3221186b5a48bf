package secrets

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/text"
)

// minPartBytes keeps a brace or a short word, on a line of its own in a secret, from being masked everywhere.
const minPartBytes = 8

// formsOf returns a secret, and the ways in which a message or another system may spell it.
func formsOf(secret string) []string {
	quoted, listed := strconv.Quote(secret), plan.Text([]any{secret})
	inJSON, _ := json.Marshal(secret) // text always encodes
	forms := []string{
		secret, quoted[1 : len(quoted)-1], listed[2 : len(listed)-2], string(inJSON[1 : len(inJSON)-1]),
		url.QueryEscape(secret), url.PathEscape(secret), strings.TrimPrefix(url.UserPassword("", secret).String(), ":"),
	}
	// A script's output is reported line by line, and a reply as one line.
	parts := append(inBase64(secret), text.OneLine(secret, len(secret)+1))
	for line := range strings.Lines(secret) {
		parts = append(parts, strings.TrimSpace(line))
	}
	for _, part := range parts {
		if len(part) >= minPartBytes {
			forms = append(forms, part)
		}
	}
	return forms
}

// inBase64 also has the characters that are the same wherever a secret stands in a longer text, as in HTTP Basic.
func inBase64(secret string) (forms []string) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), secret...))
			first, end := (8*before+5)/6, 8*(before+len(secret))/6
			forms = append(forms, encoded[first:max(first, end)])
		}
	}
	return forms
}
