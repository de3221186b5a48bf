package v1

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

type addedType struct {
	ID                string                  `json:"id"`
	Name              string                  `json:"name"`
	Version           int64                   `json:"version"`
	Warnings          blueprint.Problems      `json:"warnings"`
	AllottedResources []servicetypes.Resource `json:"allotted_resources,omitzero"`
}

func (a *api) addServiceType(c *gin.Context) error {
	ctx := c.Request.Context()
	name, version, err := readTypeIdentity(c)
	if err != nil {
		return err
	}
	if !isRaw(c) {
		return web.Errorf(http.StatusUnsupportedMediaType, "send the file itself, with the Content-Type application/zip for a CSAR or application/yaml")
	}
	content, err := readRaw(c)
	if err != nil {
		return err
	}
	verdict, err := a.site.Vet(ctx, blueprint.Source{File: name, Content: content})
	if err != nil {
		return blameInventory(err)
	}
	template, err := servicetypes.Template(content)
	if err != nil && verdict.Valid {
		verdict.Valid, verdict.Problems = false, blueprint.Problems{{File: name, Line: 1, Column: 1, Message: err.Error()}}
	}
	if !verdict.Valid {
		c.JSON(http.StatusUnprocessableEntity, verdict)
		return nil
	}
	id, err := a.inventory.AddType(ctx, name, version, template)
	if errors.Is(err, inventory.ErrInUse) {
		return web.Errorf(http.StatusConflict, "%v", err)
	} else if err != nil {
		return blameInventory(err)
	}
	c.JSON(http.StatusOK, addedType{id, name, version, verdict.Warnings, verdict.AllottedResources})
	return nil
}

func readTypeIdentity(c *gin.Context) (name string, version int64, err error) {
	name = c.Query("name")
	if strings.TrimSpace(name) == "" || len(name) > catalog.MaxTextBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", 0, web.Errorf(http.StatusBadRequest, "give the service type a name of 1 to %d bytes of plain text, as in ?name=mux", catalog.MaxTextBytes)
	}
	// ONAP's Inventory keeps it in 32 bits.
	if version, err = strconv.ParseInt(c.DefaultQuery("version", "1"), 10, 32); err != nil || version < 1 {
		return "", 0, web.Errorf(http.StatusBadRequest, "version must be a whole number from 1 to 2147483647")
	}
	return name, version, nil
}

// isRaw reports whether the body is a file as it was saved. A form on a web page can send none of these types.
func isRaw(c *gin.Context) bool {
	types := []string{"application/zip", "application/yaml", "application/x-yaml", "text/yaml", "application/octet-stream"}
	return slices.Contains(types, strings.ToLower(c.ContentType()))
}

func readRaw(c *gin.Context) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, blueprint.MaxPackageBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, web.Errorf(http.StatusRequestEntityTooLarge, "the request body is over the limit of %d MiB", blueprint.MaxPackageBytes>>20)
	} else if err != nil {
		return nil, web.Errorf(http.StatusBadRequest, "the request body could not be read: %v", err)
	}
	return body, nil
}
