package servicetypes

import (
	"bytes"
	"encoding/base64"

	"github.com/loopwright/loopwright/internal/text"
)

// Template returns a file as the text that Inventory and JSON can carry: a zip in base64, and all else in UTF-8.
func Template(content []byte) (string, error) {
	for _, signature := range []string{"PK\x03\x04", "PK\x05\x06"} {
		if bytes.HasPrefix(content, []byte(signature)) {
			return base64.StdEncoding.EncodeToString(content), nil
		}
	}
	decoded, err := text.UTF8(content)
	return string(decoded), err
}
