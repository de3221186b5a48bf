package growth

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // for the script
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fault"
)

//go:embed service.sh
var serviceScript []byte

const (
	// An upload that was cut off leaves its draft behind.
	prepareScript = `command -v ps >/dev/null || { echo "the machine needs ps: install procps"; exit 1; }
mkdir -p "$FOLDER" && chmod 700 "$FOLDER"
find "$FOLDER" -name '.upload-*' -exec rm -f {} +
uname -sm`
	checksumScript = `cd "$FOLDER"
[ -e loopwright ] || exit 0
if command -v sha256sum >/dev/null; then sha256sum loopwright; else shasum -a 256 loopwright; fi`
)

// Install copies this very program to the machine, with its configuration and the files which that names.
func (m *Member) Install(ctx context.Context) error {
	said, err := m.run(ctx, "prepare the machine", prepareScript, nil)
	if err != nil {
		return err
	}
	if err := checkPlatform(strings.Join(said, " "), runtime.GOOS, runtime.GOARCH); err != nil {
		return err
	}
	k, err := m.pack()
	if err != nil {
		return fault.Permanentf("gather what the %s needs: %w", m.Name(), err)
	}
	if err := m.sendProgram(ctx); err != nil {
		return err
	}
	for there, here := range k.folders {
		if err := m.sendFolder(ctx, here, there); err != nil {
			return err
		}
	}
	k.files["service.env"] = m.serviceSettings(k.arguments)
	for _, name := range slices.Sorted(maps.Keys(k.files)) {
		if err := m.shell.Put(ctx, m.path(name), bytes.NewReader(k.files[name]), 0o600); err != nil {
			return err
		}
	}
	// It goes last, so that where it is, all that it reads is too.
	return m.shell.Put(ctx, m.path("service.sh"), bytes.NewReader(serviceScript), 0o600)
}

// checkPlatform compares what uname -sm printed, perhaps after a greeting, with what the program was built for.
func checkPlatform(uname, goos, goarch string) error {
	words := strings.Fields("unknown unknown " + strings.ToLower(uname))
	system, processor := words[len(words)-2], words[len(words)-1]
	goNames := map[string]string{"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "armv6l": "arm", "armv7l": "arm"}
	if processor = cmp.Or(goNames[processor], processor); system != goos || processor != goarch {
		return fault.Permanentf("the machine is %s/%s, and this program is built for %s/%s: choose another template, or run a build for that machine",
			system, processor, goos, goarch)
	}
	return nil
}

// sendProgram sends nothing if an earlier attempt has.
func (m *Member) sendProgram(ctx context.Context) error {
	program, err := openSelf()
	if err != nil {
		return fault.Permanentf("read this program: %w", err)
	}
	defer program.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, program)
	if err != nil {
		return fmt.Errorf("read this program: %w", err)
	}
	wanted := hex.EncodeToString(hash.Sum(nil))
	if arrived, err := m.hasProgram(ctx, wanted); err != nil || arrived {
		return err
	}
	if err := m.shell.Put(ctx, m.path("loopwright"), io.NewSectionReader(program, 0, size), 0o700); err != nil {
		return err
	}
	if arrived, err := m.hasProgram(ctx, wanted); err != nil || arrived {
		return err
	}
	return fmt.Errorf("the program arrived damaged: its SHA-256 is not %s", wanted)
}

func (m *Member) hasProgram(ctx context.Context, checksum string) (bool, error) {
	said, err := m.run(ctx, "take the program's checksum", checksumScript, nil)
	return slices.ContainsFunc(said, func(line string) bool { return strings.HasPrefix(line, checksum) }), err
}

// openSelf prefers the file that is running to one that an upgrade may have put in its place.
func openSelf() (*os.File, error) {
	if running, err := os.Open("/proc/self/exe"); err == nil {
		return running, nil
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (m *Member) sendFolder(ctx context.Context, here, there string) error {
	root, err := os.OpenRoot(here)
	if err != nil {
		return fault.Permanent(err)
	}
	defer root.Close()
	return m.shell.UploadTo(ctx, m.path(there), root.FS())
}

// serviceSettings is what service.sh reads. It holds no secret.
func (m *Member) serviceSettings(arguments []string) []byte {
	lasting := "yes"
	if m.source.Settings.Clouds[m.machine.Cloud].Driver == config.LocalDriver {
		lasting = "no" // systemd would be that of this very host
	}
	settings := fmt.Appendf(nil, "name=%s role=%s lasting=%s patience=%d\nset --", m.name(), m.Name(), lasting, int(m.Patience().Seconds()))
	for _, argument := range arguments {
		settings = fmt.Appendf(settings, " '%s'", strings.ReplaceAll(argument, "'", `'\''`))
	}
	return append(settings, '\n')
}
