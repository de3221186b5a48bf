package configbinding_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func TestTemplatesOnConsul(t *testing.T) {
	address := consultest.Start(t)
	operator, err := api.NewClient(&api.Config{Address: address})
	require.NoError(t, err)
	const generated = "s0123456789db0123456789abcdef0123-cache"
	for name, port := range map[string]int{generated: 4, "s1-db": 1, "s2-db": 2, "unrelated-db": 3} {
		require.NoError(t, operator.Agent().ServiceRegister(&api.AgentServiceRegistration{Name: name, Address: "host", Port: port}))
	}
	for key, value := range map[string]string{
		"tca:dmaap": `{"t0": {"url": "u"}, "again": "<<t0>>", "": 1}`,
		"tca:rels":  `["s2-db", "ghost", "` + generated + `"]`,
		"tca:rel":   `["s1-db", "s2-db"]`,
		"tca2":      "not JSON",
	} {
		_, err := operator.KV().Put(&api.KVPair{Key: key, Value: []byte(value)}, nil)
		require.NoError(t, err)
	}
	store, err := consul.New(consul.Options{Address: address})
	require.NoError(t, err)
	s := serveStore(t, store)

	const unchanged = ""
	for config, want := range map[string]string{
		`"<<t0>>"`:                       `{"url": "u"}`,
		`"<< t0 >>tail"`:                 `{"url": "u"}`,
		`"\u003c\u003ct0\u003e\u003e"`:   `{"url": "u"}`,
		`{"a": [1, {"b": "<<t0>>"}, 2]}`: `{"a": [1, {"b": {"url": "u"}}, 2]}`,
		`"<<again>>"`:                    `"<<t0>>"`,
		`["<<nope>>", "<<>>"]`:           `[{}, {}]`,
		`"<<t0,t0>>"`:                    `{}`,
		`["x<<t0>>", " <<t0>>", ""]`:     unchanged,
		`["<<<t0>>>", "<<t0>", "<<t0"]`:  unchanged,
		`{"<<t0>>" : "\"<<t0>>\\"}`:      unchanged,
		`["{{a{db}}", "{\"db\": {}}"]`:   unchanged,
		`"{{s1}}"`:                       `["host:1"]`,
		`"{{ db }}"`:                     `["host:2","host:1"]`,
		`"{{cache,` + generated + `}}"`:  `["host:4","host:4"]`,
		`"{{s1,s1}}"`:                    `["host:1","host:1"]`,
		`"{{zz, db}}"`:                   `[]`,
		`["{{ghost}}", "{{}}", "{{,}}"]`: `[[], [], []]`,
	} {
		if want == unchanged {
			want = config
		}
		publish(t, store, "tca", config, nil)
		assert.Equal(t, want, s.body("/service_component/tca"), config)
	}
}

func TestUnresolvedTemplatesAreCounted(t *testing.T) {
	s := serveKeys(t, "tca", `["<<t>>", "<<nope>>", "{{db}}"]`, "tca:dmaap", `{"t": 1}`, "tca:rel", `["db"]`)
	reply := s.get("/service_component/tca")
	assert.JSONEq(t, `[1, {}, []]`, reply.Body.String())
	assert.Equal(t, "2", reply.Header().Get("X-Unresolved-Templates"))

	s.put("tca", `"<<t>>"`)
	assert.Empty(t, s.get("/service_component/tca").Header().Values("X-Unresolved-Templates"))
}

type catalog struct {
	kv.Store
	lookups int
	err     error
}

func (c *catalog) Locate(context.Context, string) (string, error) {
	c.lookups++
	return "host:1", c.err
}

func TestCatalogLookups(t *testing.T) {
	store := &catalog{Store: serveKeys(t, "tca", `["{{db}}", "{{db,db}}"]`, "tca:rel", `["db", "other"]`).store}
	s := serveStore(t, store)
	assert.JSONEq(t, `[["host:1"], ["host:1", "host:1"]]`, s.body("/service_component/tca"))
	assert.Equal(t, 1, store.lookups)

	store.err = errors.New("no leader")
	assert.Equal(t, http.StatusInternalServerError, s.get("/service_component/tca").Code)
}

// Templates are replaced in the stored text, which must come to the same as
// replacing them in the decoded value.
func TestTemplatesAreFoundInAnyDocument(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"<<t>>", "", `"`, `\`, `\"`, `":`, `"<<t>>"`, "é\n", "<", "{"}
	var generate func(depth int) (stored, want any)
	generate = func(depth int) (stored, want any) {
		text := texts[random.IntN(len(texts))]
		switch kind := random.IntN(4); {
		case depth > 0 && kind < 2:
			a, wantA := generate(depth - 1)
			b, wantB := generate(depth - 1)
			if kind == 0 {
				return []any{a, b}, []any{wantA, wantB}
			}
			return map[string]any{text: a, "z": b}, map[string]any{text: wantA, "z": wantB}
		case text == "<<t>>":
			return text, 7
		}
		return text, text
	}
	s := serveKeys(t, "tca:dmaap", `{"t": 7}`)
	for range 200 {
		stored, want := generate(4)
		storedJSON, err := json.MarshalIndent(stored, "", "\t")
		require.NoError(t, err)
		wantJSON, err := json.Marshal(want)
		require.NoError(t, err)
		s.put("tca", string(storedJSON))
		require.JSONEq(t, string(wantJSON), s.body("/service_component/tca"))
	}
}
