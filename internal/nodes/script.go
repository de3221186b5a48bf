package nodes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/loopwright/loopwright/internal/blueprint/script"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	maxScriptBytes = 256 << 10
	// Linux starts no program that is given a longer variable.
	maxEnvBytes = 128 << 10
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Script is what a lifecycle operation runs on its node's machine.
type Script struct {
	// Either Inline is the script's text, or Path is its file: absolute, or within the upload folder.
	Inline, Path string
	Env          map[string]string
	Sudo         bool
}

// DecodeScript reads an operation that is among the node's Implementations.
func DecodeScript(node plan.Node, operation string) (Script, Findings) {
	var findings Findings
	inputs := field{path: operation + ".inputs", value: node.OperationInputs[operation], findings: &findings}
	var s Script
	settings := []string{"sudo", "use_sudo", "process"}
	switch implementation := node.Implementations[operation]; implementation {
	case "":
		findings.Problemf("%s has no implementation", operation)
	case script.Run:
		settings = append(settings, "script", "script_path")
		inline, file := inputs.get("script"), inputs.get("script_path")
		if inline.unset() == file.unset() {
			findings.Problemf("%s must hold either script or script_path", inputs.path)
		}
		s.Inline, s.Path = inline.scriptText(), file.scriptPath()
	case script.FabricRunScript:
		settings = slices.Concat(settings, ignoreFabricSettings(inputs), []string{"script_path"})
		file := inputs.get("script_path")
		if file.unset() {
			file.mustBe("the path of a script")
		}
		s.Path = file.scriptPath()
	case script.FabricRunCommands:
		settings = slices.Concat(settings, ignoreFabricSettings(inputs), []string{"commands"})
		s.Inline = joinCommands(inputs.get("commands"))
	default:
		if file := inputs.get("script_path"); !file.unset() {
			findings.Problemf("%s cannot be set, as the implementation is the script's path (keep one)", file.path)
		}
		s.Path = field{path: operation + ".implementation", value: implementation, findings: &findings}.scriptPath()
	}
	sudo, useSudo := inputs.get("sudo").flag(), inputs.get("use_sudo").flag()
	s.Sudo, s.Env = sudo || useSudo, decodeEnvironment(inputs, settings)
	return s, findings
}

// ignoreFabricSettings returns their names, so that the credentials in
// fabric_env do not end up in the script's environment.
func ignoreFabricSettings(inputs field) []string {
	if login := inputs.get("fabric_env"); !login.unset() {
		inputs.findings.Warningf("%s is ignored: the script runs on the node's machine, with the login of its template", login.path)
	}
	if hide := inputs.get("hide_output"); !hide.unset() {
		inputs.findings.Warningf("%s is ignored: output goes to the operation's events", hide.path)
	}
	return []string{"fabric_env", "hide_output"}
}

// joinCommands gives each command a shell of its own and stops at the first failure, as Fabric does.
func joinCommands(commands field) string {
	if list, isList := commands.value.([]any); commands.unset() || isList && len(list) == 0 {
		commands.mustBe("a list of at least one command")
	}
	var lines strings.Builder
	for _, command := range commands.items() {
		if text := command.requiredText(); text != "" {
			fmt.Fprintf(&lines, "\"${SHELL:-/bin/sh}\" -c %s || exit\n", shellquote.Join(text))
		}
	}
	commands.value = lines.String()
	return commands.scriptText()
}

// decodeEnvironment makes a variable of each input that is not among settings. Those of process.env win.
func decodeEnvironment(inputs field, settings []string) map[string]string {
	process := inputs.section("process")
	for _, key := range process.keys() {
		switch setting := process.get(key); key {
		case "env":
		case "args", "cwd", "command_prefix":
			inputs.findings.Problemf("%s is not supported (call the file from an inline script)", setting.path)
		default:
			inputs.findings.Warningf("%s has no effect: only env is read", setting.path)
		}
	}
	env, size := map[string]string{}, 0
	set := func(from field, names []string) {
		for _, name := range names {
			variable := from.get(name)
			if !variableName.MatchString(name) {
				inputs.findings.Problemf("%s cannot be an environment variable: use letters, digits and underscores, and no digit first", variable.path)
			} else if !variable.deferred() {
				env[name] = variable.withoutNUL(string(variable.document()))
			}
		}
	}
	set(inputs, slices.DeleteFunc(inputs.keys(), func(name string) bool { return slices.Contains(settings, name) }))
	extra := process.section("env")
	set(extra, extra.keys())
	for name, value := range env {
		size += len(name) + len(value) + len("=\x00")
	}
	if size > maxEnvBytes {
		inputs.findings.Problemf("%s pass the limit of %d KiB for a script's environment (put large values in an uploaded file)", inputs.path, maxEnvBytes>>10)
	}
	return env
}

func (f field) scriptText() string {
	text := f.text()
	if len(text) > maxScriptBytes {
		f.findings.Problemf("%s is longer than the limit of %d KiB (put it in the upload folder of the machine's template)", f.path, maxScriptBytes>>10)
	}
	return f.withoutNUL(text)
}

func (f field) scriptPath() string {
	file := f.text()
	if err := script.CheckPath(file); file != "" && err != nil {
		f.findings.Problemf("%s %v", f.path, err)
	}
	return file
}

func (f field) withoutNUL(text string) string {
	if strings.ContainsRune(text, 0) {
		f.mustBe("text without a NUL character")
	}
	return text
}
