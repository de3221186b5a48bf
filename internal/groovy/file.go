package groovy

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxBytes = 1 << 20
	maxDepth = 100
)

// Read is Parse for a file.
func Read(path string) ([]Field, error) { return readWith(Parse, path) }

// ReadProperties is ParseProperties for a file.
func ReadProperties(path string) (map[string]Value, error) { return readWith(ParseProperties, path) }

func readWith[T any](parse func([]byte) (T, error), path string) (parsed T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return parsed, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return parsed, err
	}
	parsed, err = parse(source)
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.File = path
	}
	return parsed, err
}

// decode returns UTF-8 in which every line ends with \n.
func decode(source []byte) (string, error) {
	if len(source) > maxBytes {
		return "", errorAt(1, "the file is over the limit of %d MiB", maxBytes>>20)
	}
	source, err := text.UTF8(source)
	if err != nil {
		return "", errorAt(1, "%v", err)
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(source)), nil
}
