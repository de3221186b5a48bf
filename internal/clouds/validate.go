package clouds

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/config"
)

// Check lists what would keep a template's machines from starting, or from being logged in to. It makes nothing.
func (c *Cloud) Check(ctx context.Context, name string) (problems []error) {
	template, err := c.template(ctx, name)
	if err != nil {
		return []error{err}
	}
	wanted, err := c.Template(ctx, name)
	if err != nil {
		return []error{err}
	}
	problems = slices.Concat(c.Validate(ctx, wanted), checkUpload(template))
	target, err := c.target(&Shell{Template: template}, cloud.Login{})
	if err == nil {
		err = target.Check()
	}
	if err != nil {
		return append(problems, fmt.Errorf("ssh: %w", err))
	}
	return append(problems, c.logInToHosts(ctx, name, template)...)
}

func checkUpload(template config.MachineTemplate) (problems []error) {
	if template.Upload == "" {
		return nil
	}
	if _, err := os.ReadDir(template.Upload); err != nil {
		return []error{fmt.Errorf("upload: %w", err)}
	}
	scripts := slices.Concat(template.Before, template.Install, template.After, template.Verify)
	if template.CleanScript != nil {
		scripts = append(scripts, *template.CleanScript)
	}
	for _, script := range scripts {
		if !filepath.IsLocal(script.Path) {
			continue // it is inline, or in the image
		}
		if _, err := os.Stat(filepath.Join(template.Upload, script.Path)); err != nil {
			problems = append(problems, fmt.Errorf("the script %s is not in the upload folder %s", script.Path, template.Upload))
		}
	}
	return problems
}
