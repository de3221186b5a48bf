package cli

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

const withdrawTimeout = 10 * time.Second

// withOrder adds the flags that say what a deployment is made from.
func withOrder(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("type", "", "registered service `type` in place of a file: ID, NAME or NAME:VERSION")
	completeFlag(cmd, "type", typeNames())
	return withInputs(withDryRun(withDetach(cmd)))
}

func withDryRun(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("dry-run", false, "show what would happen, and do none of it")
	return cmd
}

// checkSource takes the arguments that may hold a blueprint file.
func (s *session) checkSource(files []string, required bool) error {
	if len(files) > 0 && s.flag("type") != "" {
		return Usagef("give a blueprint file or --type, not both")
	} else if required && len(files) == 0 && s.flag("type") == "" {
		return Usagef("give a blueprint file or --type")
	}
	return nil
}

// withType calls use with the type that a file or --type stands for, and the inputs as that type wants them.
// present is the type to go by if there is neither.
func (s *session) withType(ctx context.Context, id string, files []string, present wire.ServiceType,
	use func(t wire.ServiceType, inputs map[string]any) error,
) error {
	given, err := s.readInputs(ctx, files)
	if err != nil {
		return err
	}
	t, added := present, false
	if len(files) > 0 {
		t, added, err = s.register(ctx, files[0], cmp.Or(nameOf(files[0]), present.Name, id))
	} else if reference := s.flag("type"); reference != "" {
		t, err = s.findType(ctx, reference)
	}
	if err != nil {
		return err
	}
	if added && s.isSet("dry-run") {
		defer s.withdraw(ctx, t)
	}
	s.log.warn(given.commaLists(t.Inputs))
	inputs, err := given.values(t.Inputs)
	if err != nil {
		return err
	}
	return use(t, inputs)
}

// withdraw deletes a type that a preview needed.
func (s *session) withdraw(ctx context.Context, t wire.ServiceType) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	if err := s.api.Do(ctx, http.MethodDelete, inventoryPath(t.ID), nil, nil); err != nil {
		s.log.warn([]string{"service type " + label(t) + " stays registered: " + err.Error()})
	}
}
