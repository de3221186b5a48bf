package convergence_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
)

const patience = 4 * time.Minute

// await polls until there is no complaint.
func (w *world) await(complaint func() error) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		err := complaint()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			require.NoError(w.t, err, "work: %v\ndoubts: %v", w.column(allWork), w.column(`SELECT policy_id || ' ' || doubt FROM policy_mirror WHERE doubt <> ''`))
		}
	}
}

const allWork = `SELECT kind || ' ' || subject FROM policy_work`

func (w *world) column(query string, args ...any) []string {
	found, err := database.All(w.t.Context(), w.db.Reader(), database.Column[string], query, args...)
	require.NoError(w.t, err)
	return found
}

func (w *world) none(query string, args ...any) error {
	if found := w.column(query+` LIMIT 5`, args...); len(found) > 0 {
		return fmt.Errorf("still waiting for %q", found)
	}
	return nil
}

// folder is the keys under one component's name.
type folder struct {
	configured bool
	policies   holding
	event      struct {
		Count int `json:"policies_count"`
	}
	strays []string
}

// folders reads Consul directly, not through the product's driver.
func (w *world) folders(ctx context.Context, prefix string) (map[string]folder, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+w.consul+"/v1/kv/"+prefix+"?recurse", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var entries []struct {
		Key   string
		Value []byte
	}
	if response.StatusCode != http.StatusNotFound {
		if err := json.NewDecoder(response.Body).Decode(&entries); err != nil {
			return nil, err
		}
	}
	folders := map[string]folder{}
	for _, entry := range entries {
		name, key, _ := strings.Cut(entry.Key, ":")
		f, seen := folders[name]
		if !seen {
			f.policies = holding{}
		}
		switch id, isItem := strings.CutPrefix(key, "policies/items/"); {
		case isItem:
			f.policies[id] = fingerprint(entry.Value)
		case key == "":
			f.configured = true
		case key != "policies/event" || json.Unmarshal(entry.Value, &f.event) != nil:
			f.strays = append(f.strays, key)
		}
		folders[name] = f
	}
	return folders, nil
}

func (w *world) policiesOf(ctx context.Context, name string) (holding, error) {
	folders, err := w.folders(ctx, name+":policies/")
	return folders[name].policies, err
}

// converged compares all of Consul, and every replica, with the engine, once no work is due.
func (w *world) converged() error {
	if err := w.none(allWork+` WHERE due_at <= $1`, time.Now().UnixMilli()); err != nil {
		return err
	}
	return w.holds(w.engine.all())
}

func (w *world) holds(policies map[string]revision) error {
	folders, err := w.folders(w.t.Context(), "")
	if err != nil {
		return err
	}
	wishes := map[string]wish{}
	for _, components := range w.deployed {
		maps.Copy(wishes, components)
	}
	for name := range folders {
		if _, installed := wishes[name]; !installed {
			return fmt.Errorf("%s is uninstalled, but has keys", name)
		}
	}
	for name, wish := range wishes {
		f, wanted := folders[name], wish.of(policies)
		if !f.configured || !maps.Equal(f.policies, wanted) || f.event.Count != len(wanted) || len(f.strays) > 0 {
			return fmt.Errorf("%s asks for %+v and should hold %v, but has %+v", name, wish, wanted, f)
		}
	}
	for id, r := range w.cluster.replicas.all() {
		wish, installed := wishes[r.component]
		if !installed {
			return fmt.Errorf("%s is uninstalled, but runs", r.component)
		}
		if held := folders[r.component].policies; wish.script && !maps.Equal(r.knows, held) {
			return fmt.Errorf("%s holds %v, but replica %s knows %v after %d calls", r.component, held, id, r.knows, r.calls)
		}
	}
	return nil
}

// awaitRest waits until the ledger has no work at all, not even a later look.
func (w *world) awaitRest() {
	w.awaitOperations()
	w.await(func() error { return w.none(allWork) })
}
