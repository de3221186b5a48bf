package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxDecodedBytes = 1 << 20
	maxQuotedRunes  = 200
)

// Decode reads a body of up to 1 MiB. None at all is the zero T. An unknown member is refused,
// since a misspelt one would be answered as another request.
func Decode[T any](c *gin.Context) (value T, err error) {
	if c.Request.ContentLength == 0 {
		return value, nil
	}
	body, err := ReadJSON(c, maxDecodedBytes)
	if err != nil {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&value); err == nil {
		return value, nil
	}
	problem := strings.TrimPrefix(err.Error(), "json: ")
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		problem = mismatch.Field + " has the wrong type"
	} else if ok {
		problem = "it must be an object"
	}
	return value, Errorf(http.StatusBadRequest, "the request body does not fit this route: %s; see /swagger-ui", text.OneLine(problem, maxQuotedRunes))
}
