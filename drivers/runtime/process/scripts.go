package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// Warnings says at install what Execute would refuse later.
func (r *Runtime) Warnings(c runtime.Component) []string {
	if c.PolicyScript == "" || !r.Serves(c.Image) {
		return nil
	}
	if _, err := r.script(c.Image, c.PolicyScript); err != nil {
		return []string{"no script will run when policies change: " + err.Error()}
	}
	return nil
}

// script returns the local command for a blueprint's script_path. A blueprint
// must not get to run just any program of this machine.
func (r *Runtime) script(image, path string) ([]string, error) {
	pattern := r.pattern(image)
	command := r.options.Scripts[pattern][path]
	if len(command) == 0 {
		file := regularFile(path)
		if file == "" || !r.belongsTo(r.options.Images[pattern], file) {
			return nil, fmt.Errorf("image %s runs as a local process, and script_path %q is no file of its program; map it to a command under the image's scripts in process.images", image, path)
		}
		command = []string{file}
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, fmt.Errorf("script_path %q stands for a local program that cannot be run; check its path and mode: %w", path, err)
	}
	return command, nil
}

// belongsTo reports whether a command names the file, or another in a folder that holds it and is the program's alone.
func (r *Runtime) belongsTo(command []string, file string) bool {
	onPath := resolved(filepath.SplitList(os.Getenv("PATH"))...)
	// Components write below Dir, so nothing there is the operator's choice.
	barred := resolved(r.options.Dir, "/bin", "/sbin", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys", "/boot", "/snap", "/nix", "/System",
		"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/bin", "/usr/local/sbin")
	if slices.Contains(onPath, filepath.Dir(file)) || slices.ContainsFunc(barred, func(folder string) bool { return holds(folder, file) }) {
		return false
	}
	shared := slices.Concat(onPath, resolved(os.TempDir(), os.Getenv("HOME"), "/", "/tmp", "/var", "/var/tmp", "/var/lib", "/var/log", "/run",
		"/usr", "/usr/local", "/usr/share", "/opt", "/srv", "/mnt", "/home", "/root", "/Users"))
	return slices.ContainsFunc(command, func(word string) bool {
		named := regularFile(word)
		folder := filepath.Dir(named)
		return named == file || named != "" && holds(folder, file) && !slices.Contains(shared, folder)
	})
}

// regularFile returns where an absolute path leads, or "" unless that is a regular file.
func regularFile(path string) string {
	for _, file := range resolved(path) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

// resolved follows links and "..", and drops the paths that are relative or lead nowhere.
func resolved(paths ...string) (targets []string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			targets = append(targets, target)
		}
	}
	return targets
}

func holds(folder, file string) bool { return strings.HasPrefix(file, folder+"/") }
