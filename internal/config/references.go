package config

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/loopwright/loopwright/internal/text"
)

// reference finds ${env:NAME} and ${file:PATH}, their escapes, and their unfinished
// starts. Any other ${ is plain text, as it may be in a password or a command.
var reference = regexp.MustCompile(`\$\$\{(?:env|file):|\$\{(env|file):(?:([^{}\n]+)\})?`)

// fillReferences fills a value outside clouds, in one pass: what a reference brings in is taken as it is.
func (f *filler) fillReferences(source string) (Text, error) {
	var filled Text
	end := 0
	for _, at := range reference.FindAllStringSubmatchIndex(source, -1) {
		value, err := source[at[0]+1:at[1]], error(nil)
		if isEscape := at[2] < 0; !isEscape {
			kind := source[at[2]:at[3]]
			if at[4] < 0 {
				return nil, fmt.Errorf("has a ${%s: with no name and closing brace; write $${%[1]s: for the characters themselves", kind)
			}
			if value, err = f.follow(kind, strings.TrimSpace(source[at[4]:at[5]])); err != nil {
				return nil, err
			}
		}
		if f.filled += len(value); f.filled > maxFilledBytes {
			return nil, fmt.Errorf("takes the variables' values over the limit of %d MiB", maxFilledBytes>>20)
		}
		filled = append(filled, Piece{Literal: source[end:at[0]]}, Piece{Literal: value})
		end = at[1]
	}
	return append(filled, Piece{Literal: source[end:]}), nil
}

func (f *filler) follow(kind, name string) (string, error) {
	if kind == "file" {
		value, err := readValue(anchored(name, f.folder))
		if err != nil {
			return "", fmt.Errorf("needs a file that cannot be used: %w", err)
		}
		return value, nil
	}
	value, found := os.LookupEnv(name)
	if !found {
		return "", fmt.Errorf("needs the environment variable %s, which is not set", name)
	}
	return value, nil
}

// readValue returns a file's text without what editors add: a byte order mark, carriage returns, and white space at the end.
func readValue(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	if content, err = text.UTF8(content); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	value := strings.TrimRightFunc(strings.ReplaceAll(string(content), "\r\n", "\n"), unicode.IsSpace)
	if value == "" {
		return "", fmt.Errorf("%s is empty", path)
	}
	return value, nil
}
