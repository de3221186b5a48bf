package activities

import (
	"cmp"
	"context"
	"fmt"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/store"
)

// installMachine uploads the template's folder and runs its scripts. After a lost connection it starts over.
func (s *step) installMachine(ctx context.Context) error {
	on, err := s.connect(ctx, s.subject.Machine)
	if err != nil {
		return err
	}
	template := on.Template
	if err := on.Prepare(ctx); err != nil {
		return err
	}
	if err := on.runAll(ctx, "before", template.Before); err != nil {
		return err
	}
	if err := on.runAll(ctx, "install", template.Install); err != nil {
		return err
	}
	return on.runAll(ctx, "after", template.After)
}

// verifyMachine logs in afresh, and so shows that the install has not locked us out.
func (s *step) verifyMachine(ctx context.Context) error {
	on, err := s.connect(ctx, s.subject.Machine)
	if err != nil {
		return err
	}
	if err := on.runAll(ctx, "verify", on.Template.Verify); err != nil {
		return err
	}
	m := on.machine
	for name, value := range map[string]string{"machine_id": m.CloudID, "ip": cmp.Or(m.PrivateAddress, m.PublicAddress), "public_ip": m.PublicAddress} {
		if err := s.set(ctx, name, value); err != nil {
			return err
		}
	}
	if err := s.fleet.Verified(ctx, m.ID); err != nil {
		return err
	}
	s.report(ctx, store.Info, label(s.instance)+" is ready")
	return nil
}

func (on *session) runAll(ctx context.Context, stage string, scripts []config.MachineScript) error {
	for i, script := range scripts {
		name := cmp.Or(script.Path, fmt.Sprintf("%s[%d]", stage, i))
		if err := on.run(ctx, name, on.Script(script)); err != nil {
			return err
		}
	}
	return nil
}
