package cloudimport

import (
	"regexp"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
)

var envName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (t *template) convertEnv() {
	t.out.Env = map[string]string{}
	for _, field := range t.child("env").takeAll() {
		if !envName.MatchString(field.Name) {
			t.warn(field.Line, "this entry of env is left out: a name is letters, digits and underscores")
			continue
		}
		t.out.Env[field.Name] = t.text(field)
		for _, part := range field.Value.Parts {
			if strings.ContainsAny(part.Literal, "$`") {
				t.warn(field.Line, "%s reaches scripts as it is written, where Cloudify let the shell expand it", field.Name)
			}
		}
	}
}

func (t *template) convertInstall() {
	uploaded := t.convertUpload()
	t.out.Before = t.hook("pre-bootstrap", uploaded)
	if command := t.initializationCommand(); command != "" {
		t.out.Install = t.asLoginUser(config.MachineScript{Inline: command})
	}
	t.out.After = t.hook("post-bootstrap", uploaded)
}

// asLoginUser runs a script as Cloudify did, where privileged only promised that it could call sudo.
func (t *template) asLoginUser(script config.MachineScript) []config.MachineScript {
	if t.out.Sudo {
		script.Sudo = new(false)
	}
	return []config.MachineScript{script}
}

// initializationCommand passes undefined variables through env, since a script's text is never substituted.
func (t *template) initializationCommand() string {
	field := t.take("initializationCommand")
	var command strings.Builder
	for _, piece := range t.pieces(field) {
		command.WriteString(piece.Literal)
		if piece.Variable == "" {
			continue
		}
		name, value := strings.ReplaceAll(piece.Variable, ".", "_"), "${"+piece.Variable+"}"
		for t.out.Env[name] != "" && t.out.Env[name] != value {
			name += "_"
		}
		t.out.Env[name] = value
		if t.out.OS == windows {
			name = "env:" + name
		}
		command.WriteString("${" + name + "}")
		t.warn(field.Line, "%s is not defined, and reaches the command through env; see that it does not stand in single quotes", value)
	}
	return command.String()
}
