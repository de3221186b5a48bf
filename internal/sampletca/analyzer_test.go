package sampletca

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/examples"
)

func tcaPolicy(path, direction, value, status string) string {
	return fmt.Sprintf(`{"metricsPerEventName": [{"eventName": "e", "thresholds": [
		{"closedLoopControlName": "loop", "fieldPath": %q, "direction": %q, "thresholdValue": %s, "closedLoopEventStatus": %q}]}]}`,
		path, direction, value, status)
}

func settingsFrom(config string, policyConfigs ...string) settings {
	fetched := binding{Config: []byte(config)}
	for _, policy := range policyConfigs {
		fetched.Policies.Items = append(fetched.Policies.Items, []byte(`{"policyName": "p", "policyVersion": 2, "config": `+policy+`}`))
	}
	return settingsOf(fetched)
}

func holding(policy string) string { return `{"tca_policy": ` + policy + `}` }

func analyzerWith(s settings) *analyzer {
	a := &analyzer{name: "tca", source: source{url: &url.URL{}}, log: slog.New(slog.DiscardHandler)}
	a.adopt(s)
	return a
}

func measured(t *testing.T, eventName, fields string) measurement {
	m, err := parseMeasurement(fmt.Appendf(nil, `{"event": {"commonEventHeader": {"eventName": %q, "sourceName": "vm1"}, "f": %s}}`, eventName, fields))
	require.NoError(t, err)
	return m
}

func TestWhereThresholdsComeFrom(t *testing.T) {
	object := tcaPolicy("$.event.f", "LESS", "1", onset)
	for _, policy := range []string{object, strconv.Quote(object)} {
		for _, config := range []string{holding(policy), `{"tca.policy": ` + policy + `}`, `{"content": ` + holding(policy) + `}`, strconv.Quote(holding(policy))} {
			s := settingsFrom(holding(object), config, `{"other": 1}`, config)
			assert.Equal(t, "policy", s.Origin, config)
			assert.Len(t, s.Thresholds, 2, config)
			assert.Equal(t, heldPolicy{"p", "2"}, s.Policies[0])
		}
		for _, config := range []string{holding(policy), `{"tca.policy": ` + policy + `}`, `{"app_preferences": ` + holding(policy) + `}`} {
			assert.Equal(t, "configuration", settingsFrom(config, `{"other": 1}`).Origin, config)
		}
	}
	assert.Equal(t, "none", settingsFrom(`"text"`, "null").Origin)
}

func TestBrokenThresholdsDoNotReplaceGoodOnes(t *testing.T) {
	good := holding(tcaPolicy("$.event.f", "LESS", "1", onset))
	broken := settingsFrom(good, holding(tcaPolicy("$..f", "SIDEWAYS", "null", onset)), holding("7"))

	a := analyzerWith(broken)
	assert.Equal(t, "configuration", a.status().Origin)
	assert.Regexp(t, `fieldPath.*thresholdValue.*SIDEWAYS.*not a TCA policy`, a.status().Error)

	a.adopt(settingsFrom("{}", good))
	assert.Empty(t, a.status().Error)
	a.adopt(broken)
	assert.Equal(t, "policy", a.status().Origin)
	assert.NotEmpty(t, a.status().Error)
}

func TestDirections(t *testing.T) {
	for direction, want := range map[string]string{"LESS": "4", "LESS_OR_EQUAL": "45", "EQUAL": "5", "GREATER_OR_EQUAL": "56", "GREATER": "6"} {
		a, crossing := analyzerWith(settingsFrom(holding(tcaPolicy("$.event.f", direction, `"5"`, onset)))), ""
		for _, value := range []string{"4", "5", "6"} {
			if len(a.analyze(measured(t, "e", value))) > 0 {
				crossing += value
			}
			assert.Empty(t, a.analyze(measured(t, "another event", value)))
		}
		assert.Equal(t, want, crossing, direction)
	}
}

func TestFieldPaths(t *testing.T) {
	document := measured(t, "e", `[{"v": [1, 2]}, {"v": ["3.5", "NaN", "text", null]}, 4]`).document
	for source, want := range map[string][]float64{
		"$.event.f[*].v[*]": {1, 2, 3.5}, "$.event.f[*].v[0]": {1, 3.5}, "$.event.f[2]": {4}, "$.event.f[9]": nil, "$.event.ghost.v": nil,
	} {
		path, err := parseFieldPath(source)
		require.NoError(t, err)
		assert.Equal(t, want, path.numbers(document), source)
	}
	for _, source := range []string{"", "$", "event.f", "$..f", "$.f[-1]", "$.f[?(@.v)]", "$.*"} {
		_, err := parseFieldPath(source)
		assert.Error(t, err, source)
	}
}

func TestOnlyAnOpenAlarmIsAbated(t *testing.T) {
	a := analyzerWith(settingsFrom("{}", holding(tcaPolicy("$.event.f", "GREATER", "0", onset)), holding(tcaPolicy("$.event.f", "EQUAL", "0", abated))))
	assert.Empty(t, a.analyze(measured(t, "e", "0")))
	raised, cleared := a.analyze(measured(t, "e", "1")), a.analyze(measured(t, "e", "0"))
	require.Len(t, raised, 1)
	require.Len(t, cleared, 1)
	assert.NoError(t, uuid.Validate(raised[0].RequestID))
	assert.Equal(t, raised[0].RequestID, cleared[0].RequestID)
	assert.NotZero(t, cleared[0].AlarmEnd)
	assert.Empty(t, a.analyze(measured(t, "e", "0")))
}

func TestOnlyRecentAlertsAreKept(t *testing.T) {
	a := analyzerWith(settingsFrom(holding(tcaPolicy("$.event.f", "GREATER", "-1", onset))))
	for i := range 250 {
		a.analyze(measured(t, "e", strconv.Itoa(i)))
	}
	seen := a.status()
	assert.Equal(t, 250, seen.AlertsRaised)
	require.Len(t, seen.Alerts, keptAlerts)
	assert.InDelta(t, 249, seen.Alerts[keptAlerts-1].Value, 0)
}

func TestTheExampleCrossesThePolicyButNotTheFallBack(t *testing.T) {
	var blueprint struct {
		Nodes map[string]struct{ Properties map[string]any } `yaml:"node_templates"`
	}
	require.NoError(t, yaml.Unmarshal(examples.Blueprint(), &blueprint))
	config, err := json.Marshal(blueprint.Nodes["tca"].Properties["application_config"])
	require.NoError(t, err)
	event, err := parseMeasurement(examples.Measurement())
	require.NoError(t, err)

	fallBack := analyzerWith(settingsFrom(string(config)))
	assert.Equal(t, "configuration", fallBack.status().Origin)
	assert.Empty(t, fallBack.analyze(event))
	alerts := analyzerWith(settingsFrom(string(config), string(member(examples.Policy(), "config")))).analyze(event)
	require.Len(t, alerts, 1)
	assert.Equal(t, map[string]string{"vserver.vserver-name": "vrouter-01"}, alerts[0].AAI)
}

func TestTheThresholdsOfRealBlueprints(t *testing.T) {
	for _, name := range []string{"onap-k8s-tcagen2-clampnode.yaml", "onap-k8s-tca-policynode.yaml"} {
		blueprint, err := os.ReadFile(filepath.Join("../../../shared/corpus/blueprints", name))
		if os.IsNotExist(err) {
			t.Skip("the blueprint corpus is not at ../shared/corpus, beside the repository")
		}
		require.NoError(t, err)
		thresholds, problems := parseThresholds(regexp.MustCompile(`tca.policy: '(.*)'`).FindSubmatch(blueprint)[1])
		assert.Empty(t, problems)
		assert.Len(t, thresholds, 5)
	}
}
