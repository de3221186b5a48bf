package ssh

import (
	"context"
	"errors"
	"fmt"
)

// marker is a file that only a Directory made by ClaimDirectory has.
const marker = ".made-by-loopwright"

// The exit codes of the script that looks at the Directory.
const (
	directoryOurs    = 0
	directoryAbsent  = 3
	directoryForeign = 4
)

// ClaimDirectory makes the Directory if there is none. It reports whether that was
// made by this call or an earlier one. Any other may hold what is not ours to remove.
func (c *Client) ClaimDirectory(ctx context.Context) (ours bool, err error) {
	look := Script{Env: map[string]string{"FOLDER": c.shell.explicit(c.directory), "MARKER": marker}, Inline: `
[ ! -e "$FOLDER/$MARKER" ] || exit 0
[ -e "$FOLDER" ] || exit 3
exit 4`}
	if c.shell == PowerShell {
		look.Inline = `$folder = [IO.Path]::Combine($HOME, $env:FOLDER)
if (Test-Path -LiteralPath ([IO.Path]::Combine($folder, $env:MARKER))) { exit 0 }
if (Test-Path -LiteralPath $folder) { exit 4 }
exit 3`
	}
	code, err := c.run(ctx, look, ".", nil)
	switch {
	case err != nil:
	case code == directoryOurs, code == directoryForeign:
		return code == directoryOurs, nil
	case code == directoryAbsent:
		err = c.mark(ctx)
	default:
		err = fmt.Errorf("it ended with code %d", code)
	}
	if err != nil {
		return false, c.failed(ctx, "prepare "+c.directory, err)
	}
	return true, nil
}

func (c *Client) mark(ctx context.Context) error {
	script := Script{Inline: `: > ` + marker}
	if c.shell == PowerShell {
		script.Inline = `New-Item -ItemType File -Force -Path ` + marker
	}
	code, err := c.run(ctx, script, c.directory, nil)
	if err == nil && code != 0 {
		err = fmt.Errorf("it could not be written to, with code %d", code)
	}
	return err
}

// RemoveDirectory removes a Directory that ClaimDirectory found to be ours. If some of it is left, it is still ours.
func (c *Client) RemoveDirectory(ctx context.Context, sudo bool) error {
	err := c.Remove(ctx, sudo, c.directory)
	// A script with a sudo of its own may have left there what only root can remove.
	if err == nil || !sudo && c.Remove(ctx, true, c.directory) == nil {
		return nil
	}
	return errors.Join(err, c.mark(ctx))
}
