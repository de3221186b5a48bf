package ssh

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

// Both scripts start in the home, look at every path before they remove any, and follow no link at a path's end.
const (
	// holdsHome is their exit code for a refusal.
	holdsHome = 64

	posixRemove = `set -f
IFS='
'
for path in $PATHS; do
  [ ! -L "$path" ] || continue
  above=$(pwd -P)
  while [ -n "$above" ] && ! [ "$path" -ef "$above" ]; do above=${above%/*}; done
  if [ "$path" -ef "$above/" ]; then printf '%s\n' "$path"; exit 64; fi
done
for path in $PATHS; do
  rm -rf "$path" 2>/dev/null && continue
  [ -L "$path" ] || find "$path" -type d ! -perm -700 -exec chmod u+rwx {} ';' 2>/dev/null || :
  rm -rf "$path"
done
`
	powerShellRemove = `$slash = [IO.Path]::DirectorySeparatorChar
$paths = $env:PATHS.Split([char]10) | ForEach-Object { [IO.Path]::GetFullPath([IO.Path]::Combine($HOME, $_)).TrimEnd($slash) }
foreach ($path in $paths) {
    if ("$HOME$slash".StartsWith("$path$slash", [StringComparison]::OrdinalIgnoreCase)) { $path; exit 64 }
}
function Remove-Tree($item) {
    if (-not ($item.Attributes -band [IO.FileAttributes]::ReparsePoint)) {
        if ($item.Attributes -band [IO.FileAttributes]::ReadOnly) { $item.Attributes = [IO.FileAttributes]::Normal }
        if ($item -is [IO.DirectoryInfo]) { foreach ($child in $item.GetFileSystemInfos()) { Remove-Tree $child } }
    }
    $item.Delete()
}
foreach ($path in $paths) {
    if (Test-Path -LiteralPath $path) { Remove-Tree (Get-Item -LiteralPath $path -Force) }
}
`
)

// Remove deletes files and trees, and is content if they are absent. Relative paths are under the
// home, and none is a pattern. It refuses the root, the home and what holds it, and any path with "..".
func (c *Client) Remove(ctx context.Context, sudo bool, paths ...string) error {
	if err := c.remove(ctx, sudo, paths); err != nil {
		return c.failed(ctx, "remove files", err)
	}
	return nil
}

func (c *Client) remove(ctx context.Context, sudo bool, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	var doomed []string
	for _, given := range paths {
		clean, err := c.shell.clean(given)
		if err != nil {
			return err
		}
		parts := strings.FieldsFunc(given, func(r rune) bool { return r == '/' || r == '\\' })
		if clean == "." || strings.HasSuffix(clean, "/") || slices.Contains(parts, "..") {
			return fault.Permanentf(`%q is the home or a root, or has ".."; name a folder of its own`, given)
		}
		doomed = append(doomed, c.shell.explicit(clean))
	}
	script := Script{Inline: posixRemove, Env: map[string]string{"PATHS": strings.Join(doomed, "\n")}, Sudo: sudo}
	if c.shell == PowerShell {
		script.Inline = powerShellRemove
	}
	var said string
	code, err := c.run(ctx, script, ".", func(line string) { said = text.OneLine(said+" "+line, maxReason) })
	switch {
	case err != nil:
		return err
	case code == holdsHome:
		return fault.Permanentf("%q is the home or holds it; name a folder of its own", path.Clean(said))
	case code != 0:
		return fmt.Errorf("it ended with code %d: %s", code, said)
	}
	return nil
}
