package apiserver

import (
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/auth"
)

// describeAccess gives each operation the role that it needs, as x-role. If credentials
// are asked for, it also says which, and adds the replies of the Gate.
func describeAccess(whole document, enforced bool) {
	for path, item := range whole.Paths {
		for method, member := range item {
			operation, _ := member.(map[string]any)
			responses, isOperation := operation["responses"].(map[string]any)
			if !isOperation {
				continue
			}
			role := roleFor(strings.ToUpper(method), path)
			operation["x-role"] = role.String()
			if enforced && role != auth.NoRole {
				operation["security"] = []map[string][]string{{"basic": {}}, {"bearer": {}}}
				operation["responses"] = withRefusals(responses, isLegacy(path))
			}
		}
	}
}

func withRefusals(responses map[string]any, legacy bool) map[string]any {
	statuses := []int{http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable}
	if !legacy {
		statuses = append(statuses, http.StatusUnauthorized)
	}
	all := map[string]any{}
	for _, status := range statuses {
		all[strconv.Itoa(status)] = map[string]string{"$ref": "#/components/responses/NotAdmitted"}
	}
	maps.Copy(all, responses)
	return all
}
