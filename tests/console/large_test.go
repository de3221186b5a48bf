package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

func largeSite(t *testing.T, b *tab) {
	b.see("h1", "Deployments")
	b.until("!document.querySelector('.loading')")
	b.review("deployments")
	seed(t, b.site, b.site.typeID("cpu-loop"))
	b.await("tbody", "edge-00001")
	assert.Equal(t, 50, b.count("tbody tr"))
	b.review("deployments-10000")
	b.press("button", "Next")
	b.see("tbody", "edge-00075")
	assert.Equal(t, 50, b.count("tbody tr"))
	b.focusIs("button", "Next")

	scrolled := evaluate[float64](b, "scrollY")
	b.site.call(t, http.MethodDelete, "deployments/edge-00075", "")
	b.await("tbody:not(:has([href$='edge-00075']))", "edge-00076")
	b.focusIs("button", "Next")
	assert.InDelta(t, scrolled, evaluate[float64](b, "scrollY"), 50, "a refresh moves the page by a row at most")

	b.fill("[type=search]", "EDGE-0999")
	b.see("[role=status]", "10 deployments shown")
	b.fill("select[name=state]", "f")
	b.see(".empty", "No deployment matches")
	b.review("deployments-no-match")
	b.do(chromedp.Reload())
	b.until("document.querySelector('[type=search]')?.value === 'EDGE-0999' && document.querySelector('[name=state]').value === 'failed'")
	for _, address := range b.requested("/api/v1/deployments") {
		asked, err := url.Parse(address)
		require.NoError(t, err)
		assert.True(t, strings.HasSuffix(asked.Path, "/deployments") && asked.Query().Get("limit") == "50", "a list asks for one page, and nothing for each row: %s", address)
	}

	b.visit("deployments/thousand")
	b.see(".legend", "1000 ")
	assert.Equal(t, 1000, b.count(".node"))
	b.shortcut("/")
	b.keys("cell-100")
	b.see(".inspector", "cell-100")
	assert.Equal(t, 5, b.count(".edge"), "only the chosen node's")
	b.review("deployment-thousand")
}

// seed stores 10,000 deployments that have no nodes, and one with a tree of 1,000.
func seed(t *testing.T, s *site, typeID string) {
	db, err := database.Open(t.Context(), filepath.Join(s.DataDir(), "loopwright.db"))
	require.NoError(t, err)
	defer db.Close()
	records, err := store.Open(t.Context(), db)
	require.NoError(t, err)
	var tree plan.Plan
	for i := range 1000 {
		node := plan.Node{Name: fmt.Sprintf("cell-%d", i), Type: "tosca.nodes.Root", Instances: 1, DependsOn: []string{}}
		if i > 0 {
			node.DependsOn = []string{fmt.Sprintf("cell-%d", (i-1)/4)}
		}
		tree.Nodes = append(tree.Nodes, node)
	}
	for id, nodes := range map[string]*plan.Plan{"thousand": &tree, "edge-00075": {}} {
		o, err := records.AcceptInstall(t.Context(), store.NewDeployment{ID: id, Incarnation: id, ServiceTypeID: typeID, Plan: nodes, Request: store.Request{ID: id}})
		require.NoError(t, err)
		_, err = records.FinishInstall(t.Context(), o.ID)
		require.NoError(t, err)
	}
	// One statement copies the rest, since each call of the store waits for the disk.
	_, err = db.Exec(t.Context(), `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10000)
		INSERT INTO deployments (id, incarnation, service_type_id, state, created_at)
		SELECT printf('edge-%05d', n), printf('edge-%05d', n), service_type_id, state, created_at FROM numbers, deployments WHERE id = 'thousand' AND n <> 75`)
	require.NoError(t, err)
}
