package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

func typesCommand() *cobra.Command {
	listing := withPages(command{
		use: "list", short: "List service types", examples: []string{"types list", "types list --name tca"},
		run: func(ctx context.Context, s *session, _ []string) error {
			types := collection{path: route("service-types"), member: "service_types", query: s.filters("name")}
			return list(ctx, s, types, "NAME,VERSION,ID", func(t wire.ServiceType) []string {
				return []string{t.Name, strconv.FormatInt(t.Version, 10), t.ID}
			})
		},
	}.build(), 0)
	filter(listing, "name", "show only the versions of one `name`", typeNames())
	adding := command{
		use: "add FILE", short: "Register a blueprint or CSAR as the next version of its name, unless one is identical",
		examples: []string{"types add tca.yaml", "types add build/service.csar --name mux"}, args: []completer{nil}, run: addType,
	}.build()
	filter(adding, "name", "`name` of the type (default: that of the file)", typeNames())
	return group("types", "type", "Manage service types, the registered blueprints", listing, adding, command{
		use: "get TYPE", short: "Show a service type and its inputs", examples: []string{"types get tca", "types get tca:2"}, args: []completer{typeNames()},
		run: func(ctx context.Context, s *session, args []string) error {
			t, err := s.findType(ctx, args[0])
			if err != nil {
				return err
			}
			return s.show(t, func() { s.out.serviceType(t) })
		},
	}.build(), withYes(command{
		use: "delete TYPE", short: "Delete one version of a service type; its deployments go on", long: "A name alone stands for its newest version.",
		examples: []string{"types delete tca:2"}, args: []completer{typeNames()},
		run: func(ctx context.Context, s *session, args []string) error {
			t, err := s.findType(ctx, args[0])
			if err != nil {
				return err
			}
			return s.remove(ctx, "service type", label(t), inventoryPath(t.ID))
		},
	}.build()))
}

func addType(ctx context.Context, s *session, args []string) error {
	name := cmp.Or(s.flag("name"), nameOf(args[0]))
	if name == "" {
		return Usagef("give --name, since the file has none")
	}
	t, _, err := s.register(ctx, args[0], name)
	if err != nil {
		return err
	}
	return s.show(t, func() { s.out.printf("%s\n", t.ID) })
}

func (h harmless) serviceType(t wire.ServiceType) {
	h.facts("Type", label(t), "ID", t.ID, "Description", t.Description)
	h.section("INPUT,TYPE,DEFAULT,DESCRIPTION", each(t.Inputs, func(input wire.Input) []string {
		fallback := cmp.Or(when(input.Required, "(required)"), when(input.Secret, "(secret)"), when(input.Default != nil, literal(input.Default)))
		choices := when(len(input.Choices) > 0, " One of: "+strings.Join(each(input.Choices, bare), ", "))
		return []string{input.Name, input.Type, fallback, input.Description + choices}
	}))
}

// typeLabels returns a function that gives NAME:VERSION for an id, or the id itself if that is not listed.
func (s *session) typeLabels(ctx context.Context) func(id string) string {
	labels := sync.OnceValue(func() map[string]string {
		types, _, _ := fetch[wire.ServiceType](ctx, s, collection{path: route("service-types"), member: "service_types"})
		byID := map[string]string{}
		for _, t := range types {
			byID[t.ID] = label(t)
		}
		return byID
	})
	return func(id string) string { return cmp.Or(labels()[id], id) }
}
