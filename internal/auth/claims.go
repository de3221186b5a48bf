package auth

import (
	"cmp"
	"errors"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/text"
)

const maxNameRunes = 256

// claims are those of a verified token, or an object within them.
type claims map[string]any

// caller has the highest role that any value of the roles claim maps to.
func (c claims) caller(settings config.OIDC) (Caller, error) {
	chosen, _ := c.find(settings.NameClaim).(string)
	subject, _ := c["sub"].(string)
	name := text.OneLine(cmp.Or(chosen, subject), maxNameRunes)
	if name == "" {
		return Caller{}, errors.New("the token names no subject")
	}
	claim := c.find(cmp.Or(settings.RolesClaim, "roles"))
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	caller := Caller{Name: "oidc:" + name}
	for _, value := range values {
		if value, isText := value.(string); isText {
			caller.Role = max(caller.Role, roleNamed(settings.Roles[value]))
		}
	}
	return caller, nil
}

// find follows a path such as realm_access.roles. A name may hold dots itself, as a URL does.
func (c claims) find(path string) any {
	if value, found := c[path]; found {
		return value
	}
	for i, r := range path {
		if inner, isObject := c[path[:i]].(map[string]any); isObject && r == '.' {
			if value := claims(inner).find(path[i+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}
