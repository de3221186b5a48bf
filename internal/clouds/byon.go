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

// clean makes a host fit for its next user. The directory goes last, since the script may be in it.
func (c *Cloud) clean(ctx context.Context, templateName string, machine cloud.Machine, id string) error {
	shell, err := c.Connect(ctx, templateName, id, machine)
	if err != nil {
		return err
	}
	defer shell.Close()
	if err := shell.purgeContainers(ctx); err != nil {
		return err
	}
	template := shell.Template
	if script := template.CleanScript; script != nil {
		// An earlier clean may have taken the script away, or the install may never have brought it.
		if script.Path != "" {
			if err := shell.UploadFolder(ctx); err != nil {
				return err
			}
		}
		code, err := shell.Run(ctx, shell.Script(*script), nil)
		if err != nil {
			return fmt.Errorf("clean_script: %w", err)
		} else if code != 0 {
			return fmt.Errorf("clean_script exited with %d", code)
		}
	}
	if err := shell.Remove(ctx, template.Sudo, template.CleanPaths...); err != nil {
		return err
	}
	err = shell.Remove(ctx, template.Sudo, shell.directory)
	// A script with a sudo of its own may have left there what only root can remove.
	if err != nil && !template.Sudo && shell.Remove(ctx, true, shell.directory) == nil {
		return nil
	}
	return err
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
