package providers

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// maxBodyBytes is small, since every reservation reads every provider.
	maxBodyBytes   = 256 << 10
	maxQuotedRunes = 100
)

// decode keeps numbers as they are written, and names the member that is unknown or of the wrong kind.
func decode(c *gin.Context, into *registration) error {
	body, err := web.ReadJSON(c, maxBodyBytes)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return web.Errorf(http.StatusBadRequest, `the request body must be an object, such as {"type": "acme.service.Mux", "capacity": 10}`)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err = decoder.Decode(into); err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return web.Errorf(http.StatusBadRequest, "%s: expected %s, not this %s", wrong.Field, kindOf(wrong.Type), text.OneLine(wrong.Value, maxQuotedRunes))
	}
	return web.Errorf(http.StatusBadRequest, "the request body has an %s; /openapi.json lists those of a ProviderRegistration",
		text.OneLine(strings.TrimPrefix(err.Error(), "json: "), maxQuotedRunes))
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Int:
		return "a whole number of up to 13 digits"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
