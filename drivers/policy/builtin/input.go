package builtin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxIDBytes      = 512
	maxVersionBytes = 128
	maxConfigBytes  = 8 << 20
)

// ErrInvalid marks a refusal of what was to be stored. The error's text names the
// problem, and is fit to show to whoever sent them.
var ErrInvalid = errors.New("invalid policy")

func invalid(format string, args ...any) error {
	return fault.Permanentf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// check returns config in compact form.
func check(id string, config json.RawMessage) (json.RawMessage, error) {
	var problems []string
	if err := checkID(id); err != nil {
		problems = append(problems, err.Error())
	}
	config, err := checkConfig(config)
	if err != nil {
		problems = append(problems, err.Error())
	}
	if len(problems) > 0 {
		return nil, invalid("%s", strings.Join(problems, "; "))
	}
	return config, nil
}

func checkID(id string) error {
	switch {
	case id == "" || len(id) > maxIDBytes:
		return fmt.Errorf("the id must be 1 to %d bytes long", maxIDBytes)
	case !utf8.ValidString(id) || strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("the id %+q must be printable UTF-8 text", id)
	case id != strings.TrimSpace(id):
		return fmt.Errorf("the id %q must not start or end with a space", id)
	case id == "." || id == "..":
		return fmt.Errorf("the id must not be %q, which no URL can carry", id)
	}
	return nil
}

func checkConfig(config json.RawMessage) (json.RawMessage, error) {
	if len(config) > maxConfigBytes {
		return nil, fmt.Errorf("config is over the limit of %d MiB", maxConfigBytes>>20)
	}
	config, err := text.JSON(config)
	if err != nil {
		return nil, fmt.Errorf("config is not valid JSON: %w", err)
	}
	if len(body.Members(config)) == 0 {
		return nil, errors.New(`config must be a JSON object with at least one member, such as {"limit": 80}`)
	}
	return body.Compact(config), nil
}

// sameContent overlooks the order of members and the spelling of strings.
func sameContent(a, b []byte) bool {
	return reflect.DeepEqual(content(a), content(b))
}

// content is nil for a policy that is absent.
func content(config []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(config))
	decoder.UseNumber() // as floats, large integers that differ would be equal
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}
