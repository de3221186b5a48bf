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

const (
	toscaDialect = "tosca_simple_yaml_1_1_0"
	firstVersion = "1.0.0"
)

func policyInPath(c *gin.Context) builtin.Ref {
	return builtin.Ref{Name: c.Param("name"), Version: c.Param("version")}
}

func typeInPath(c *gin.Context) builtin.Ref {
	return builtin.Ref{Name: c.Param("type"), Version: c.Param("typeVersion")}
}

func (a api) createPolicies(c *gin.Context) error {
	var request struct {
		Topology struct {
			Policies named `json:"policies"`
		} `json:"topology_template"`
		// CLAMP's first TOSCA releases send operational and guard policies in this form instead.
		ID      string          `json:"policy-id"`
		Version version         `json:"policy-version"`
		Content json.RawMessage `json:"content"`
	}
	if err := read(c, &request); err != nil {
		return err
	}
	definitions := request.Topology.Policies
	if request.Content != nil {
		definitions = append(definitions, definition{request.ID,
			fmt.Appendf(nil, `{"version": %s, "properties": {"content": %s}}`, quote(string(request.Version)), request.Content)})
	}
	if err := checkCount(len(definitions), "policies under topology_template.policies"); err != nil {
		return err
	}
	policies := make([]builtin.TOSCA, len(definitions))
	for i, d := range definitions {
		var err error
		if policies[i], err = d.asPolicy(typeInPath(c)); err != nil {
			return err
		}
	}
	created, err := a.store.CreateTOSCA(c.Request.Context(), policies...)
	if err != nil {
		return err
	}
	sendPolicies(c, created)
	return nil
}

func (d definition) asPolicy(pathType builtin.Ref) (builtin.TOSCA, error) {
	var stated struct {
		Type        string  `json:"type"`
		TypeVersion version `json:"type_version"`
		Version     version `json:"version"`
	}
	if err := decode(d.content, &stated, fmt.Sprintf("policy %q", d.name)); err != nil {
		return builtin.TOSCA{}, err
	}
	if stated.Type != "" && pathType.Name != "" && stated.Type != pathType.Name {
		return builtin.TOSCA{}, badRequest("policy %q has the type %q, but the URL names %q", d.name, stated.Type, pathType.Name)
	}
	return builtin.TOSCA{
		Ref: builtin.Ref{Name: d.name, Version: cmp.Or(string(stated.Version), firstVersion)},
		// The URL comes first, since the policy will be read and deleted under it.
		Type:     builtin.Ref{Name: cmp.Or(pathType.Name, stated.Type), Version: cmp.Or(pathType.Version, string(stated.TypeVersion), firstVersion)},
		Document: d.content,
	}, nil
}

func (a api) getPolicies(c *gin.Context) error {
	found, err := a.findPolicies(c)
	if err != nil {
		return err
	}
	if len(found) == 0 && c.Param("name") != "" {
		return noSuchPolicy(c)
	}
	sendPolicies(c, found)
	return nil
}

// findPolicies also takes the versions "latest" and "deployed".
func (a api) findPolicies(c *gin.Context) ([]builtin.TOSCA, error) {
	ctx, ref := c.Request.Context(), policyInPath(c)
	switch ref.Version {
	case "latest":
		found, err := a.store.FindTOSCA(ctx, builtin.Ref{Name: ref.Name}, typeInPath(c))
		return found[max(len(found)-1, 0):], err
	case "deployed":
		deployed, err := a.store.FindDeployed(ctx, builtin.Ref{Name: ref.Name})
		if len(deployed) == 0 {
			return nil, err
		}
		ref = deployed[0].Ref
	}
	return a.store.FindTOSCA(ctx, ref, typeInPath(c))
}

func (a api) deletePolicy(c *gin.Context) error {
	ctx, ref := c.Request.Context(), policyInPath(c)
	found, err := a.store.FindTOSCA(ctx, ref, builtin.Ref{})
	if err != nil {
		return err
	}
	if len(found) > 0 && c.Param("type") != "" && found[0].Type.Name != c.Param("type") {
		return noSuchPolicy(c)
	}
	// Even if nothing was found: this may be the repeat of a deletion that was not announced.
	if err := a.store.DeleteTOSCA(ctx, ref); err != nil {
		return err
	}
	if len(found) == 0 {
		return noSuchPolicy(c)
	}
	sendPolicies(c, found)
	return nil
}

func noSuchPolicy(c *gin.Context) error {
	return web.Errorf(http.StatusNotFound, "there is no policy %q of that type and version", c.Param("name"))
}

func sendPolicies(c *gin.Context, policies []builtin.TOSCA) {
	list := make([]map[string]json.RawMessage, len(policies))
	for i, p := range policies {
		list[i] = map[string]json.RawMessage{p.Name: p.Document}
	}
	c.PureJSON(http.StatusOK, gin.H{"tosca_definitions_version": toscaDialect, "topology_template": gin.H{"policies": list}})
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // any string can be encoded
	return quoted
}
