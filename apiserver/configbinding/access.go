package configbinding

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/kv"
)

// Access says which names are components', and who may read them.
type Access struct {
	// Publisher returns the owner that published under a name, or "". It is asked
	// only about keys without a mark, as those are after an operator has edited them.
	Publisher func(ctx context.Context, name string) (owner string, err error)
	// Others are patterns for the names of components that something else has published.
	Others []string
	// BearerOf returns the owner that a token for a name was made for, or "". If it is nil, no token is asked for.
	BearerOf func(name, token string) (owner string)
}

// platformSettings are the keys in which a DCAE controller keeps its own
// settings and passwords, beside the components' configuration. No pattern opens them.
var platformSettings = []string{"deployment_handler", "policy_handler", "k8s-plugin", "dcaepolicyplugin", "dmaap-plugin"}

var errToken = web.Errorf(http.StatusUnauthorized, "this needs the component's own token: call CBS_CONFIG_URL as it is, or send CBS_TOKEN as a Bearer token")

// bearer returns the owner whose token a request has, or "" if none is needed. It reads no store.
func (a *Access) bearer(c *gin.Context) (string, error) {
	if a.BearerOf == nil {
		return "", nil
	}
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = c.Query("token")
	}
	if owner := a.BearerOf(c.Param("name"), strings.TrimSpace(token)); owner != "" {
		return owner, nil
	}
	return "", errToken
}

// check returns nil if the keys are a component's, and the bearer's own if there is one.
func (a *Access) check(ctx context.Context, name string, keys kv.Snapshot, bearer string) error {
	mark := keys.Mark
	if mark == 0 {
		if bearer == "" && a.isOther(name) {
			return nil
		}
		if keys.Config == nil && keys.Extras == nil {
			return errAbsent
		}
		owner, err := a.Publisher(ctx, name)
		if err != nil {
			return err
		} else if owner == "" {
			return errAbsent
		}
		mark = kv.MarkOf(owner)
	}
	if bearer != "" && kv.MarkOf(bearer) != mark {
		return errToken
	}
	return nil
}

func (a *Access) isOther(name string) bool {
	return !slices.Contains(platformSettings, name) && slices.ContainsFunc(a.Others, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matches
	})
}
