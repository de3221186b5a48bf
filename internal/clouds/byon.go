package clouds

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/secrets"
)

func buildBYON(all Clouds, name string, settings config.Cloud) (cloud.Driver, error) {
	options := byon.Options{Installation: all.home.Installation, Name: name, Templates: map[string][]byon.Entry{}}
	for templateName, template := range settings.Templates {
		entries, err := entriesOf(template)
		if err != nil {
			return nil, fmt.Errorf("template %s: %w", templateName, err)
		}
		options.Templates[templateName] = entries
	}
	options.Clean = func(ctx context.Context, template string, machine cloud.Machine, id string) error {
		c := &Cloud{Name: name, all: all, seen: &secrets.Set{}}
		if err := c.clean(ctx, template, machine, id); err != nil {
			return errors.New(c.seen.Masked(err.Error()))
		}
		return nil
	}
	return byon.New(all.home.DB, options)
}

func entriesOf(template config.MachineTemplate) (entries []byon.Entry, err error) {
	for _, hosts := range template.Hosts {
		login, err := loginOf(hosts.Login)
		if err != nil {
			return nil, err
		}
		login.Port = cmp.Or(login.Port, template.SSH.Port)
		entries = append(entries, byon.Entry{Addresses: hosts.Addresses, Login: login})
	}
	return entries, nil
}

// OutOfReach reports whether the cloud is a pool in which none of a template's hosts answers. It has no API that could.
func (c *Cloud) OutOfReach(ctx context.Context, templateName string) bool {
	pool, isPool := c.Driver.(*byon.Driver)
	return isPool && len(pool.Validate(ctx, cloud.Template{Name: templateName})) > 0
}

// logInToHosts tries each entry's credentials on the first of its hosts that answers.
func (c *Cloud) logInToHosts(ctx context.Context, templateName string, template config.MachineTemplate) (problems []error) {
	const hostsTried = 3
	entries, err := entriesOf(template)
	if err != nil {
		return []error{err}
	}
	for i, entry := range entries {
		addresses, _ := byon.Expand(entry) // the driver has refused what is wrong with them
		for _, address := range addresses[:min(len(addresses), hostsTried)] {
			shell, err := c.Connect(ctx, templateName, "", byon.MachineAt(address, entry.Login))
			if _, unreachable := errors.AsType[*UnreachableError](err); unreachable {
				continue
			} else if err != nil {
				problems = append(problems, fmt.Errorf("hosts[%d]: %w", i, err))
			} else {
				_ = shell.Close() // it has shown all that was asked
			}
			break
		}
	}
	return problems
}
