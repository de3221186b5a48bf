package policyengine

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/text"
)

var fullName = regexp.MustCompile(`^(.+)\.\d+\.xml$`)

// class is a kind of legacy policy, which puts its prefix into the id.
type class struct{ name, alias, prefix string }

func findClass(name string) (class, error) {
	classes := []class{
		{"MicroService", "MS", "Config_MS_"},
		{"BRMS_PARAM", "", "Config_BRMS_Param_"},
		{"Base", "", "Config_"},
		{"Decision", "", "Decision_"},
	}
	i := slices.IndexFunc(classes, func(k class) bool { return strings.EqualFold(name, k.name) || strings.EqualFold(name, k.alias) })
	if name == "" || i < 0 {
		return class{}, badRequest("the type of policy must be MicroService, BRMS_Param, Base or Decision, not %q", name)
	}
	return classes[i], nil
}

// id turns loop.tca into loop.Config_MS_tca.
func (k class) id(policyName string) (string, error) {
	name := strings.ReplaceAll(policyName, "-", "_")
	dot := strings.LastIndex(name, ".")
	if dot <= 0 || dot == len(name)-1 {
		return "", badRequest("policyName must be a scope, a dot and a name, such as loop.tca")
	}
	return name[:dot+1] + k.prefix + name[dot+1:], nil
}

type legacyPolicy struct {
	PolicyName       string                       `json:"policyName"`
	PolicyClass      string                       `json:"policyClass"`
	PolicyConfigType string                       `json:"policyConfigType"`
	ONAPName         string                       `json:"onapName"`
	ECOMPName        string                       `json:"ecompName"`
	ConfigName       string                       `json:"configName"`
	ConfigBody       string                       `json:"configBody"`
	ConfigBodyType   string                       `json:"configBodyType"`
	Attributes       map[string]map[string]string `json:"attributes"`
}

// createLegacy serves both create and update. CLAMP chooses between them by what
// is deployed, so refusing either would leave it stuck after one failed push.
func (a api) createLegacy(c *gin.Context) error {
	var request legacyPolicy
	if err := read(c, &request); err != nil {
		return err
	}
	p, err := request.convert()
	if err != nil {
		return err
	}
	if err := a.store.CreateLegacy(c.Request.Context(), p); err != nil {
		return err
	}
	c.String(http.StatusOK, "Policy %s is stored; push it to have it served.", p.ID)
	return nil
}

func (r legacyPolicy) convert() (builtin.Legacy, error) {
	if strings.EqualFold(r.PolicyClass, "Decision") {
		r.PolicyConfigType = "Decision"
	}
	k, err := findClass(r.PolicyConfigType)
	if err != nil {
		return builtin.Legacy{}, err
	}
	p := builtin.Legacy{Kind: k.name, Config: r.ConfigBody, Conditions: map[string]string{}}
	if p.ID, err = k.id(r.PolicyName); err != nil {
		return p, err
	}
	conditions := map[string]string{"ONAPName": cmp.Or(r.ONAPName, r.ECOMPName), "ConfigName": r.ConfigName}
	switch k.name {
	case "BRMS_PARAM":
		conditions["ONAPName"], conditions["ConfigName"] = "DROOLS", "BRMS_PARAM_RULE"
		p.Config, err = r.attributeConfig("RULE")
	case "Decision":
		p.Config, err = r.attributeConfig("MATCHING")
	case "MicroService":
		var config map[string]json.RawMessage
		config, err = r.jsonConfig()
		for condition, member := range map[string]string{"ConfigName": "configName", "service": "service", "uuid": "uuid", "Location": "location"} {
			var value string
			_ = json.Unmarshal(config[member], &value) // only text makes a condition
			conditions[condition] = cmp.Or(value, conditions[condition])
		}
	default:
		if strings.EqualFold(r.ConfigBodyType, "JSON") {
			_, err = r.jsonConfig()
		}
	}
	if k.name != "Decision" { // whose attributes are its config
		maps.Copy(p.Conditions, r.Attributes["MATCHING"])
	}
	maps.DeleteFunc(conditions, func(_, value string) bool { return value == "" })
	maps.Copy(p.Conditions, conditions)
	return p, err
}

func (r legacyPolicy) jsonConfig() (config map[string]json.RawMessage, err error) {
	content, err := text.JSON([]byte(r.ConfigBody))
	if err != nil {
		return nil, badRequest("configBody is not valid JSON: %v", err)
	}
	if json.Unmarshal(content, &config) != nil || len(config) == 0 {
		return nil, badRequest("configBody must be the text of a JSON object with at least one member")
	}
	return config, nil
}

// attributeConfig stands in for the rules that the engine would generate from the attributes.
func (r legacyPolicy) attributeConfig(group string) (string, error) {
	if len(r.Attributes[group]) == 0 {
		return "", badRequest("this type of policy needs attributes.%s", group)
	}
	config, err := json.Marshal(r.Attributes[group])
	return string(config), err
}

// legacyTarget is the policy to push or delete.
type legacyTarget struct {
	PolicyName      string `json:"policyName"`
	PolicyType      string `json:"policyType"`
	PolicyComponent string `json:"policyComponent"`
}

func readTarget(c *gin.Context) (id, component string, err error) {
	var target legacyTarget
	if err := read(c, &target); err != nil {
		return "", "", err
	}
	if parts := fullName.FindStringSubmatch(target.PolicyName); parts != nil {
		return parts[1], target.PolicyComponent, nil
	}
	k, err := findClass(target.PolicyType)
	if err != nil {
		return "", "", err
	}
	id, err = k.id(target.PolicyName)
	return id, target.PolicyComponent, err
}

func (a api) pushLegacy(c *gin.Context) error {
	id, _, err := readTarget(c)
	if err != nil {
		return err
	}
	if err := a.store.DeployLegacy(c.Request.Context(), id); err != nil {
		return err
	}
	c.String(http.StatusOK, "Policy %s is served.", id)
	return nil
}

func (a api) deleteLegacy(c *gin.Context) error {
	id, component, err := readTarget(c)
	if err != nil {
		return err
	}
	switch strings.ToUpper(component) {
	case "PDP":
		err = a.store.Deploy(c.Request.Context(), builtin.Step{Ref: builtin.Ref{Name: id}, Undeploy: true})
	case "PAP":
		err = a.store.DeleteLegacy(c.Request.Context(), id)
	default:
		err = badRequest("policyComponent must be PDP, to stop serving the policy, or PAP, to forget it too")
	}
	if err != nil {
		return err
	}
	c.String(http.StatusOK, "Policy %s is not served.", id)
	return nil
}
