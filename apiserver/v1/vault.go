package v1

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/secrets"
)

const (
	maxSecretBytes = 1 << 20
	// JSON may spend six bytes on one of the value.
	maxSecretBodyBytes = 8 * maxSecretBytes
)

func (a *api) listSecrets(c *gin.Context) error {
	entries, err := a.secrets.List(c.Request.Context())
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, struct {
		Secrets []secrets.Entry `json:"secrets"`
	}{append([]secrets.Entry{}, entries...)})
	return nil
}

func (a *api) getSecret(c *gin.Context) error {
	entry, err := a.secrets.Describe(c.Request.Context(), c.Param("name"))
	if err != nil {
		return explainSecret(c, err)
	}
	c.JSON(http.StatusOK, entry)
	return nil
}

func (a *api) putSecret(c *gin.Context) error {
	value, err := readSecret(c)
	if err != nil {
		return err
	}
	entry, err := a.secrets.Put(c.Request.Context(), c.Param("name"), value)
	if err != nil {
		return explainSecret(c, err)
	}
	c.JSON(http.StatusOK, entry)
	return nil
}

func readSecret(c *gin.Context) (string, error) {
	body, err := web.ReadJSON(c, maxSecretBodyBytes)
	// A syntax error would quote a character of the value.
	if public, ok := errors.AsType[*web.Error](err); ok && public.Status != http.StatusBadRequest {
		return "", err
	}
	var request struct {
		Value *string `json:"value"`
	}
	if err != nil || json.Unmarshal(body, &request) != nil || request.Value == nil {
		return "", web.Errorf(http.StatusBadRequest, `the request body must be JSON in UTF-8, with the secret as text: {"value": "..."}`)
	}
	if len(*request.Value) > maxSecretBytes {
		return "", web.Errorf(http.StatusRequestEntityTooLarge, "the value is over the limit of %d MiB", maxSecretBytes>>20)
	}
	return *request.Value, nil
}

func (a *api) deleteSecret(c *gin.Context) error {
	if err := a.secrets.Delete(c.Request.Context(), c.Param("name")); err != nil {
		return explainSecret(c, err)
	}
	c.Status(http.StatusNoContent)
	return nil
}

func explainSecret(c *gin.Context, err error) error {
	switch {
	case errors.Is(err, secrets.ErrNotFound):
		return web.Errorf(http.StatusNotFound, "there is no secret %s", c.Param("name"))
	case errors.Is(err, secrets.ErrBadName):
		return web.Errorf(http.StatusBadRequest, "%v", err)
	}
	return err
}
