package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/text"
)

const maxDocumentBytes = 8 << 20

func policiesCommand() *cobra.Command {
	id := []completer{listed("policies", "id")}
	getting := command{
		use: "get ID", short: "Show a policy, and which components have it", examples: []string{"policies get sample.Config_MS_cpu --behind"}, args: id, run: getPolicy,
	}.build()
	getting.Flags().Bool("behind", false, "show only the components that lack its latest version")
	return group("policies", "policy", "Manage policies, and see how far they are delivered", withPages(command{
		use: "list", short: "List policies", examples: []string{"policies list"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return list(ctx, s, collection{path: route("policies"), member: "policies"}, "ID,STATE,VERSION,COMPONENTS,BEHIND,PROBLEM", func(p delivery.Summary) []string {
				return []string{p.ID, string(p.State), p.Version, strconv.Itoa(p.ComponentCount), strconv.Itoa(p.BehindCount), p.Problem}
			})
		},
	}.build(), 0), getting, command{
		use: "put ID FILE", short: "Store a policy's next version, which then goes to its components",
		long:     `FILE is JSON or YAML, or - for standard input. It holds {"config": {...}}, or just what goes under config.`,
		examples: []string{"policies put sample.Config_MS_cpu tca-policy.json"}, args: []completer{id[0], nil}, run: putPolicy,
	}.build(), withYes(command{
		use: "delete ID", short: "Delete a policy, and take it from its components", examples: []string{"policies delete sample.Config_MS_cpu"}, args: id,
		run: func(ctx context.Context, s *session, args []string) error {
			return s.remove(ctx, "policy", args[0], route("policies", args[0]))
		},
	}.build()), command{
		use: "history ID", short: "List a stored policy's revisions; JSON output has their content",
		examples: []string{"policies history sample.Config_MS_cpu -o json"}, args: id, run: policyHistory,
	}.build(), command{
		use: "status", short: "Show the state of policy delivery as a whole", examples: []string{"policies status"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return call(ctx, s, http.MethodGet, route("policy-delivery"), nil, s.out.delivery)
		},
	}.build(), command{
		use: "catch-up", short: "Have every policy that is in use read again from its source", examples: []string{"policies catch-up"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return call(ctx, s, http.MethodPost, route("policy-delivery", "catch-up"), struct{}{}, func(struct{}) {
				s.out.printf("Asked for a catch-up. See: %s\n", s.suggest("policies", "status"))
			})
		},
	}.build(), withYes(command{
		use: "confirm-removal ID", short: "Take from its components a policy that went missing from the engine",
		examples: []string{"policies confirm-removal sample.Config_MS_cpu"}, args: id, run: confirmRemoval,
	}.build()))
}

func getPolicy(ctx context.Context, s *session, args []string) error {
	path := route("policies", args[0])
	var p delivery.Detail
	err := s.api.Get(ctx, path+"?limit=1", &p)
	if err == nil {
		p.Next = ""
		p.Components, _, err = fetch[delivery.Holder](ctx, s, collection{path: path, member: "components", query: s.filters("behind")})
	}
	if err != nil {
		return err
	}
	return s.show(p, func() {
		s.out.facts("Policy", p.ID, "State", string(p.State), "Version", p.Version, "Revision", p.Revision, "Problem", p.Problem,
			"Checked", moment(p.CheckedAt), "Components", fmt.Sprintf("%d, of which %d behind", p.ComponentCount, p.BehindCount))
		s.out.section("COMPONENT,DEPLOYMENT,VERSION,BEHIND,REASON", each(p.Components, func(c delivery.Holder) []string {
			return []string{c.Name, c.Deployment, c.Version, when(c.Behind, "yes"), c.Reason}
		}))
	})
}

func putPolicy(ctx context.Context, s *session, args []string) error {
	document, err := s.readDocument(ctx, args[1])
	if err != nil {
		return err
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(document, &members) // it is an object
	if config, wrapped := members["config"]; wrapped && len(members) == 1 {
		document = config
	}
	type stored struct {
		Body struct {
			Version any `json:"policyVersion"`
		} `json:"policy_body"`
	}
	return call(ctx, s, http.MethodPut, route("policies", args[0]), map[string]any{"config": document}, func(p stored) {
		s.out.printf("Policy %s is at version %s.\n", args[0], bare(p.Body.Version))
	})
}

// readDocument returns a map in JSON or YAML as JSON. JSON keeps the order of its members.
func (s *session) readDocument(ctx context.Context, file string) (json.RawMessage, error) {
	name, content, err := s.readFile(ctx, file, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	if document, err := text.JSON(content); err == nil && strings.HasPrefix(strings.TrimSpace(string(document)), "{") {
		return document, nil
	} else if err == nil {
		return nil, fmt.Errorf("%s must hold a map, in JSON or YAML", name)
	}
	values, err := s.parseMap(name, content)
	if err != nil {
		return nil, err
	} else if len(values) == 0 {
		return nil, fmt.Errorf("%s must hold a map, in JSON or YAML", name)
	}
	return json.Marshal(values)
}

func policyHistory(ctx context.Context, s *session, args []string) error {
	type revision struct {
		Number  int       `json:"number"`
		Time    time.Time `json:"time"`
		Origin  string    `json:"origin"`
		Removed bool      `json:"removed"`
		Version string    `json:"version"`
	}
	return list(ctx, s, collection{path: route("policies", args[0], "revisions"), member: "revisions"}, "REVISION,VERSION,ORIGIN,AGE", func(r revision) []string {
		return []string{strconv.Itoa(r.Number), r.Version + when(r.Removed, "(removed)"), r.Origin, age(r.Time)}
	})
}

func confirmRemoval(ctx context.Context, s *session, args []string) error {
	if err := s.confirm(ctx, "take policy "+args[0]+" from its components"); err != nil {
		return err
	}
	return call(ctx, s, http.MethodPost, route("policies", args[0], "confirm-removal"), struct{}{}, func(struct{}) {
		s.out.printf("Confirmed the removal of %s.\n", args[0])
	})
}

type deliveryStatus struct {
	delivery.Overview
	Engine      string `json:"engine"`
	WorkflowURL string `json:"workflow_url"`
}

func (h harmless) delivery(d deliveryStatus) {
	pending := d.Pending
	h.facts("Engine", d.Engine, "Last catch-up", moment(d.CatchUp.SucceededAt), "Catching up since", when(d.CatchUp.Running, moment(d.CatchUp.BeganAt)),
		"Pending", fmt.Sprintf("%d looks, %d searches, %d writes, %d scripts", pending.Looks, pending.Searches, pending.Writes, pending.Scripts),
		"Unconfirmed removals", strings.Join(d.UnconfirmedRemovals, ", "), "Web UI", d.WorkflowURL)
	h.section("KIND,SUBJECT,PROBLEM", each(d.Problems, func(p delivery.Problem) []string { return []string{p.Kind, p.Subject, p.Problem} }))
}
