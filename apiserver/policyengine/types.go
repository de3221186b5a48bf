package policyengine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
)

func (a api) createTypes(c *gin.Context) error {
	var request struct {
		Types     named `json:"policy_types"`
		DataTypes named `json:"data_types"`
	}
	if err := read(c, &request); err != nil {
		return err
	}
	if err := checkCount(len(request.Types), "types under policy_types"); err != nil {
		return err
	}
	dataTypes, err := json.Marshal(request.DataTypes.byName())
	if err != nil {
		return err
	}
	types := make([]builtin.Type, len(request.Types))
	for i, d := range request.Types {
		var stated struct {
			Version version `json:"version"`
		}
		if err := decode(d.content, &stated, fmt.Sprintf("policy type %q", d.name)); err != nil {
			return err
		}
		ref := builtin.Ref{Name: d.name, Version: cmp.Or(string(stated.Version), firstVersion)}
		types[i] = builtin.Type{Ref: ref, Definition: d.content, DataTypes: dataTypes}
	}
	if err := a.store.PutTypes(c.Request.Context(), types...); err != nil {
		return err
	}
	return sendTypes(c, types)
}

func (a api) getTypes(c *gin.Context) error {
	ref := typeInPath(c)
	if ref.Version == "latest" {
		ref.Version = ""
	}
	types, err := a.findTypes(c, ref)
	if err != nil {
		return err
	}
	return sendTypes(c, types)
}

func (a api) deleteType(c *gin.Context) error {
	types, err := a.findTypes(c, typeInPath(c))
	if err != nil {
		return err
	}
	if err := a.store.DeleteType(c.Request.Context(), typeInPath(c)); err != nil {
		return err
	}
	return sendTypes(c, types)
}

func (a api) findTypes(c *gin.Context, ref builtin.Ref) ([]builtin.Type, error) {
	types, err := a.store.FindTypes(c.Request.Context(), ref)
	if err == nil && len(types) == 0 && ref.Name != "" {
		return nil, web.Errorf(http.StatusNotFound, "there is no policy type %q of that version; POST it to %s/policytypes", ref.Name, apiRoot)
	}
	return types, err
}

// sendTypes has room for one version of each type, which is the last.
func sendTypes(c *gin.Context, types []builtin.Type) error {
	definitions, dataTypes := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for _, t := range types {
		definitions[t.Name] = t.Definition
		if err := json.Unmarshal(t.DataTypes, &dataTypes); err != nil {
			return err
		}
	}
	c.PureJSON(http.StatusOK, gin.H{"tosca_definitions_version": toscaDialect, "policy_types": definitions, "data_types": dataTypes})
	return nil
}
