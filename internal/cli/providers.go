package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/store"
)

func providersCommand() *cobra.Command {
	id := []completer{listed("providers", "id")}
	return group("providers", "provider", "Manage the providers of allotted resources", withPages(command{
		use: "list", short: "List providers, and how much of each is taken", examples: []string{"providers list"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return list(ctx, s, collection{path: route("providers"), member: "providers"}, "ID,TYPE,STATE,DEPLOYMENT,USED", func(p homing.Provider) []string {
				return []string{p.ID, p.Type, p.State, p.Deployment, usage(p)}
			})
		},
	}.build(), 0), command{
		use: "get ID", short: "Show a provider and its consumers", examples: []string{"providers get mux-east"}, args: id, run: getProvider,
	}.build(), command{
		use: "register ID FILE", short: "Register a provider that something else runs, or change its registration",
		long:     "FILE is JSON or YAML, or - for standard input, such as {type: acme.service.Mux, capacity: 10}.",
		examples: []string{"providers register mux-east mux-east.yaml"}, args: []completer{id[0], nil},
		run: func(ctx context.Context, s *session, args []string) error {
			document, err := s.readDocument(ctx, args[1])
			if err != nil {
				return err
			}
			return call(ctx, s, http.MethodPut, route("providers", args[0]), document, func(p homing.Provider) {
				s.out.printf("Registered provider %s.\n", p.ID)
			})
		},
	}.build(), withYes(command{
		use: "delete ID", short: "Delete a registered provider that has no consumers", examples: []string{"providers delete mux-east"}, args: id,
		run: func(ctx context.Context, s *session, args []string) error {
			return s.remove(ctx, "provider", args[0], route("providers", args[0]))
		},
	}.build()))
}

func usage(p homing.Provider) string {
	return strings.Join(each(p.Offers, func(o homing.Offer) string {
		if o.Capacity == nil {
			return fmt.Sprintf("%s %d", o.Name, o.Used)
		}
		return fmt.Sprintf("%s %d/%d", o.Name, o.Used, *o.Capacity)
	}), ", ")
}

func getProvider(ctx context.Context, s *session, args []string) error {
	path := route("providers", args[0])
	var reply whole[homing.Provider]
	if err := s.api.Get(ctx, path+"?limit=1", &reply); err != nil {
		return err
	}
	consumers, _, err := fetch[store.Consumer](ctx, s, collection{path: path, member: "consumers"})
	if err != nil {
		return err
	}
	var document map[string]json.RawMessage
	if err := json.Unmarshal(reply.raw, &document); err != nil {
		return err
	}
	document["consumers"] = json.RawMessage(literal(consumers))
	delete(document, "next_after")
	return s.show(document, func() {
		p := reply.value
		s.out.facts("Provider", p.ID, "Type", p.Type, "State", p.State, "Deployment", p.Deployment, "Used", usage(p))
		s.out.section("ATTRIBUTE,VALUE", valueRows(p.Attributes))
		s.out.section("CONSUMER,NODE,OFFER,AMOUNT,AGE", each(consumers, func(c store.Consumer) []string {
			return []string{c.Deployment, c.Node, c.Offer, strconv.Itoa(c.Amount), age(c.Since)}
		}))
	})
}
