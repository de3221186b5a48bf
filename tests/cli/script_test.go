package cli_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/loopwright/loopwright/tests/harness"
)

func (s site) testScripts(t *testing.T) {
	t.Parallel()
	nowhere := harness.FreeAddress(t, "127.0.0.1")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(s.program)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("LOOPWRIGHT_SERVER", s.URL(""))
			env.Setenv("UI", "http://"+s.UI)
			env.Setenv("NOWHERE", "http://"+nowhere)
			return os.CopyFS(env.WorkDir, os.DirFS(s.files))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "until": until, "capture": capture, "json": checkJSON, "windows": saveAsWindows,
			// crash COMPONENT kills its processes.
			"crash": func(ts *testscript.TestScript, _ bool, args []string) {
				if s.crash(args[0]) == 0 {
					ts.Fatalf("%s has no process", args[0])
				}
			},
			// dmaap (refuses|accepts) says what the bus controller does with deletions.
			"dmaap": func(_ *testscript.TestScript, _ bool, args []string) {
				s.dmaap.Set(map[string]harness.Rule{"refuses": harness.Answer(http.MethodDelete, http.StatusForbidden)}[args[0]])
			},
		},
	})
}

// exits CODE PROGRAM ARGUMENTS... runs a program, which must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("wanted exit status %s, got %v", args[0], err)
	}
}

// until PATTERN PROGRAM ARGUMENTS... runs a program until its standard output matches.
func until(ts *testscript.TestScript, _ bool, args []string) {
	pattern, deadline := regexp.MustCompile("(?m)"+args[0]), time.Now().Add(harness.Patience)
	for ticks := time.Tick(200 * time.Millisecond); time.Now().Before(deadline); <-ticks {
		_ = ts.Exec(args[1], args[2:]...) // it may fail until then
		if pattern.MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("gave up waiting for %s", args[0])
}

// capture VARIABLE FILE PATTERN keeps what the pattern's group matches. The file may be stdout or stderr.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
	if match == nil {
		ts.Fatalf("no match for %s in %s", args[2], args[1])
	}
	ts.Setenv(args[0], match[1])
}

// json PATH VALUE wants standard output to be one JSON document with that value at a path such as nodes.0.name.
func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	value := json.RawMessage(ts.ReadFile("stdout"))
	for step := range strings.SplitSeq(args[0], ".") {
		var (
			members map[string]json.RawMessage
			items   []json.RawMessage
		)
		if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &items) == nil && index < len(items) {
			value = items[index]
		} else if ts.Check(json.Unmarshal(value, &members)); members[step] != nil {
			value = members[step]
		} else {
			ts.Fatalf("there is no %s in %s", step, value)
		}
	}
	compact, err := json.Marshal(value)
	if ts.Check(err); string(compact) != args[1] {
		ts.Fatalf("%s is %s, not %s", args[0], compact, args[1])
	}
}

// windows FILES... saves them again with a byte order mark and CRLF.
func saveAsWindows(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte("\ufeff"+strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n")), 0o600))
	}
}
