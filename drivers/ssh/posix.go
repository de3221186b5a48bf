package ssh

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// posixCommand evaluates one line, and leaves the rest of the input unread. Its quoting also holds in csh and fish.
const posixCommand = `/bin/sh -c 'IFS= read -r line && eval "$line"'`

//go:embed runner.sh
var posixRunner string

// posixInvocation passes values through the shell's built-in commands alone, and
// in no here-document, which some shells keep on disk.
func posixInvocation(j job) invocation {
	directory := quote(POSIX.explicit(j.directory))
	var input strings.Builder
	// The first line runs as the user, who is to own the directory if possible.
	fmt.Fprintf(&input, `exec 2>&1; cd; [ -d %s ] || mkdir -p -m 700 %[1]s 2>/dev/null; `, directory)
	if j.Sudo {
		fmt.Fprintf(&input, `[ "$(id -u)" = 0 ] || { printf '\n%s sudo\n'; exec sudo -n /bin/sh -s; }; `, j.token)
	}
	input.WriteString("exec /bin/sh -s\n")

	// The braces make the shell read all before it runs any, so half a job does nothing.
	file := ""
	if j.Path != "" {
		file = POSIX.explicit(j.Path)
	}
	fmt.Fprintf(&input, "{\nlw_token=%s lw_directory=%s lw_file=%s lw_inline=%s\n", j.token, directory, quote(file), quote(string(unixText([]byte(j.Inline)))))
	input.WriteString("lw_export() {\n:\n")
	for _, name := range slices.Sorted(maps.Keys(j.Env)) {
		fmt.Fprintf(&input, "export %s=%s\n", name, quote(j.Env[name]))
	}
	input.WriteString("}\n" + posixRunner + "}\n")
	return invocation{command: posixCommand, input: input.String(), streams: 1}
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
