package cloudimport

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
)

const (
	windows     = "windows"
	keyVariable = "ssh_private_key"
)

// adminShare is how Cloudify writes a drive: /C$/Users.
var adminShare = regexp.MustCompile(`^/([A-Za-z])\$(?:/|$)`)

// convertAccess carries over how a machine is reached.
func (t *template) convertAccess() {
	local := t.take("localDirectory")
	if folder := t.literal(local); folder != "" {
		t.folder, t.folderLine = under(t.converter.folder, folder), local.Line
	}
	t.out.SSH.Login = t.login(t.take("username"), t.take("password"), t.take("keyFile"))
	t.out.Sudo = t.flag(t.take("privileged"), false)
	t.out.Directory = t.text(t.take("remoteDirectory"))

	installer := t.child("installer")
	transfer := t.mode("fileTransfer", "SFTP", "SCP", "CIFS")
	execution := t.mode("remoteExecution", "SSH", "WINRM")
	language := t.mode("scriptLanguage", "LINUX_SHELL", "WINDOWS_BATCH")
	t.convertPort(installer.take("remoteExecutionPort"), execution != "WINRM")
	t.convertPort(installer.take("fileTransferPort"), transfer != "CIFS")
	if transfer == "CIFS" || execution == "WINRM" || language == "WINDOWS_BATCH" {
		t.out.OS, t.out.Directory = windows, adminShare.ReplaceAllString(t.out.Directory, "$1:/")
		t.warn(t.line, "%s is for Windows: its machines must run OpenSSH, which takes the place of WinRM and CIFS, and its scripts must be PowerShell", t.name)
	}
}

// mode reads one of Cloudify's enumerations.
func (t *template) mode(name string, modes ...string) string {
	field := t.take(name)
	mode := strings.ToUpper(t.literal(field))
	if mode == "SCP" {
		t.warn(field.Line, "SCP is replaced by SFTP, which the machine's SSH server must offer")
	} else if mode != "" && !slices.Contains(modes, mode) {
		t.misfit(field, "one of "+strings.Join(modes, ", "))
	}
	return mode
}

func (t *template) convertPort(field groovy.Field, isSSH bool) {
	if given, _ := field.Value.Literal(); given == "-1" { // how Cloudify asks for the usual port
		return
	}
	switch port := t.number(field, math.MaxUint16); {
	case port == 0:
	case !isSSH:
		t.warn(field.Line, "%s is left out: it is not a port of SSH", field.Name)
	case t.out.SSH.Port != 0 && t.out.SSH.Port != port:
		t.warn(field.Line, "%s is left out: files go over the connection that runs the scripts", field.Name)
	default:
		t.out.SSH.Port = port
	}
}

func (t *template) login(user, password, keyFile groovy.Field) config.Login {
	login := config.Login{User: t.text(user), Password: t.text(password)}
	switch name, variable := t.pieces(keyFile).Literal(); {
	case variable != "":
		login.Key = "${" + keyVariable + "}"
		if t.folder != "" { // whatever the file is called, that is where Cloudify looks for it
			t.private = append(t.private, filepath.Join(t.folder, "${"+variable+"}"))
		}
		t.warn(keyFile.Line, "${%s} is not defined, and a path cannot stay a variable: store the key itself as the secret %s, or replace key with key_file", variable, keyVariable)
	case name != "":
		path := under(cmp.Or(t.folder, t.converter.folder), name)
		login.KeyFile, t.private = escaped(path), append(t.private, path)
		if !exists(path) {
			t.warn(keyFile.Line, "the key file %s does not exist", path)
		}
	}
	return login
}

// requireLogin adds what Cloudify could ask the cloud for, and a configuration here must give.
func (t *template) requireLogin(own *config.Login, inherited config.Login, line int) {
	if inherited.User == "" {
		t.required(&own.User, line, "ssh_user")
	}
	if cmp.Or(own.Password, own.KeyFile, inherited.Password, inherited.Key, inherited.KeyFile) == "" {
		t.required(&own.Key, line, keyVariable)
	}
}

func under(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
