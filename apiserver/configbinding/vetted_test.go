package configbinding

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAVerdictIsTheSameTheSecondTime(t *testing.T) {
	v := newVetted()
	for range 2 {
		for value, isJSON := range map[string]bool{`{"a":1}`: true, `{"a":1`: false, "\"\xff\"": false, "": false} {
			assert.Equal(t, isJSON, v.isJSON([]byte(value)), "%q", value)
		}
	}
}
