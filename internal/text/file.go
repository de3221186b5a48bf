package text

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8 returns a saved file as UTF-8 with no byte order mark. It reads UTF-16
// where a mark announces it, and refuses to guess at any other encoding.
func UTF8(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("the text cannot be decoded; save it as UTF-8: %w", err)
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		return nil, errors.New("the text holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
	}
	line := 1
	for content := range bytes.Lines(decoded) {
		if !utf8.Valid(content) {
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", line)
		}
		line++
	}
	return decoded, nil
}
