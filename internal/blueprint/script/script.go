// Package script says which implementations of an operation run on a machine.
// The compiler and the readers of its plans share these rules.
package script

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// The tasks of Cloudify's plugins that Loopwright carries out itself.
const (
	Run               = "script.script_runner.tasks.run"
	FabricRunScript   = "fabric.fabric_plugin.tasks.run_script"
	FabricRunCommands = "fabric.fabric_plugin.tasks.run_commands"
)

const maxPathBytes = 1024

// InstallOperations lists the operations that may run a script on install, in order.
func InstallOperations() []string {
	return []string{"precreate", "create", "configure", "start", "poststart"}
}

// UninstallOperations lists the operations that may run a script on uninstall, in order.
func UninstallOperations() []string { return []string{"prestop", "stop", "delete", "postdelete"} }

// CheckImplementation accepts one of the tasks above, or the path of a script.
func CheckImplementation(implementation string) error {
	switch {
	case implementation == Run || implementation == FabricRunScript || implementation == FabricRunCommands:
		return nil
	case looksLikeTask(implementation):
		return fmt.Errorf("the only plugin tasks that run are %s, %s and %s (put ./ before the name of a file)", Run, FabricRunScript, FabricRunCommands)
	}
	if err := CheckPath(implementation); err != nil {
		return fmt.Errorf("the path of a script %w", err)
	}
	return nil
}

// looksLikeTask tells plugin.module.function from a file name. Cloudify looks
// for the file, which here is only to be found on the machine.
func looksLikeTask(name string) bool {
	extensions := []string{"", ".sh", ".bash", ".py", ".pl", ".rb", ".ps1", ".bat", ".cmd"}
	return !strings.ContainsAny(name, `/\`) && !slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// CheckPath accepts a path within the upload folder, or an absolute one. Its
// error goes on from the name of the setting.
func CheckPath(file string) error {
	steps := strings.Split(strings.ReplaceAll(file, `\`, "/"), "/")
	last := strings.TrimSpace(steps[len(steps)-1])
	switch {
	case len(file) > maxPathBytes:
		return fmt.Errorf("is longer than the limit of %d bytes", maxPathBytes)
	case strings.Contains(file, "://"):
		return errors.New("cannot be a URL, since nothing is fetched (put the file in the upload folder of the machine's template)")
	case slices.Contains(steps, ".."):
		return errors.New(`cannot hold ".." (use an absolute path for a file outside the upload folder)`)
	case strings.ContainsFunc(file, unicode.IsControl):
		return fmt.Errorf("must be one line (the text of a script goes in the input script of %s)", Run)
	case last == "" || last == ".":
		return errors.New("must name a file")
	}
	return nil
}
