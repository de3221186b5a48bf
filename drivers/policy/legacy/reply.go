package legacy

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

const maxQuotedRunes = 200

var (
	fullName  = regexp.MustCompile(`^(.+)\.(\d+)\.[a-zA-Z]+$`)
	digits    = regexp.MustCompile(`^\d+$`)
	errorCode = regexp.MustCompile(`^PE\d{3}\b`)
)

// version is one element of a getConfig reply.
type version struct{ body.Object }

// read returns the newest version of each policy in a reply. A miss has none.
func read(reply outbound.Reply) (map[string]version, error) {
	if message, isMiss := miss(reply); isMiss {
		return nil, failureIn(message)
	}
	var elements []json.RawMessage
	if err := reply.Decode(&elements); err != nil {
		return nil, err
	}
	newest := map[string]version{}
	for _, element := range elements {
		v := version{body.Members(element)}
		id, _, named := splitName(v.Text("policyName"))
		if !named || !digits.MatchString(v.Text("policyVersion")) {
			continue
		}
		if known, seen := newest[id]; !seen || v.newerThan(known) {
			newest[id] = v
		}
	}
	return newest, nil
}

// splitName takes apart a full name, such as DCAE.Config_cpu.3.xml.
func splitName(name string) (id, version string, ok bool) {
	parts := fullName.FindStringSubmatch(name)
	if parts == nil {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// miss recognises the nameless element that the engine sends in place of policies.
func miss(reply outbound.Reply) (message string, ok bool) {
	if reply.Status != http.StatusOK && reply.Status != http.StatusBadRequest && reply.Status != http.StatusNotFound {
		return "", false
	}
	var elements []struct {
		Name    string `json:"policyName"`
		Status  string `json:"policyConfigStatus"`
		Message string `json:"policyConfigMessage"`
	}
	if json.Unmarshal(text.TrimBOM(reply.Body), &elements) != nil || len(elements) != 1 {
		return "", false
	}
	return elements[0].Message, elements[0].Name == "" && elements[0].Status == "CONFIG_NOT_FOUND"
}

// failureIn tells the engine's own troubles, which it words as misses, from
// true ones. Those have the code PE300 or none.
func failureIn(message string) error {
	if code := errorCode.FindString(message); code != "" && code != "PE300" || strings.Contains(message, "No Response Received") {
		return errors.New("the policy engine could not decide: " + text.OneLine(message, maxQuotedRunes))
	}
	return nil
}

// newerThan compares versions as integers of any length. Content breaks a tie,
// so that the order of a reply, which varies, never looks like a change.
func (v version) newerThan(other version) bool {
	a, b := strings.TrimLeft(v.Text("policyVersion"), "0"), strings.TrimLeft(other.Text("policyVersion"), "0")
	if a == b {
		return policy.Policy{Body: v.JSON()}.Digest() > policy.Policy{Body: other.JSON()}.Digest()
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) > 0
}

// policy replaces the config text by the JSON that it holds, if it holds any.
func (v version) policy(id string) (p policy.Policy, usable bool) {
	config, err := text.JSON([]byte(v.Text("config")))
	if config != nil {
		v.Set("config", config)
	}
	isOtherText := err != nil
	usable = v.Text("policyConfigStatus") == "CONFIG_RETRIEVED" && (isOtherText || !body.Empty(config))
	return policy.Policy{ID: id, Body: v.JSON()}, usable
}
