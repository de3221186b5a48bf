package ssh

import (
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
)

// powerShellBootstrap runs the first line of its input. It is short, as cmd.exe takes 8,191 characters at most.
const powerShellBootstrap = `$ProgressPreference = 'SilentlyContinue'
$stdin = [IO.StreamReader]::new([Console]::OpenStandardInput())
function Decode($text) { [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($text)) }
. ([ScriptBlock]::Create((Decode $stdin.ReadLine())))`

//go:embed runner.ps1
var powerShellRunner string

// powerShellInvocation sends the job as data, because Windows may log the code that it runs.
func powerShellInvocation(j job) invocation {
	var utf16 []byte
	for _, ascii := range []byte(powerShellBootstrap) {
		utf16 = binary.LittleEndian.AppendUint16(utf16, uint16(ascii))
	}
	fields := []string{j.token, j.directory, j.Path, string(text.TrimBOM([]byte(j.Inline)))}
	for _, name := range slices.Sorted(maps.Keys(j.Env)) {
		fields = append(fields, name, j.Env[name])
	}
	encode := base64.StdEncoding.EncodeToString
	for i, field := range fields {
		fields[i] = encode([]byte(field))
	}
	return invocation{
		command: "powershell -NoLogo -NoProfile -NonInteractive -InputFormat None -EncodedCommand " + encode(utf16),
		input:   encode([]byte(powerShellRunner)) + "\n" + strings.Join(fields, ",") + ",end\n",
		streams: 2,
	}
}
