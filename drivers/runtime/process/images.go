package process

import (
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// loaderVariable matches the variables with which a blueprint could make a
// permitted program load or run something else.
var loaderVariable = regexp.MustCompile(`^(LD_.*|DYLD_.*|GCONV_PATH|PATH|HOME|ENV|BASH_ENV|BASH_FUNC_.*|SHELLOPTS|PS4|` +
	`PYTHON(PATH|HOME|STARTUP|USERBASE|WARNINGS|BREAKPOINT)|NODE_(OPTIONS|PATH)|PERL5?(LIB|OPT|DB)|RUBY(LIB|OPT)|` +
	`CLASSPATH|JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS|` + markVariable + `)$`)

// Serves reports whether the image is mapped to a program.
func (r *Runtime) Serves(image string) bool { return r.command(image) != nil }

func (r *Runtime) command(image string) []string { return r.options.Images[r.pattern(image)] }

// pattern returns the most specific one that matches, or else the image, which is then no pattern.
func (r *Runtime) pattern(image string) string {
	best, chosen := -1, image
	for _, pattern := range slices.Sorted(maps.Keys(r.options.Images)) {
		literal := len(pattern) - strings.Count(pattern, "*")
		if pattern == image {
			return pattern
		}
		if literal > best && matches(pattern, image) {
			best, chosen = literal, pattern
		}
	}
	return chosen
}

// matches differs from path.Match in that * also crosses slashes.
func matches(pattern, image string) bool {
	expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(expression, image) // a quoted pattern always compiles
	return matched
}

// Check lists why the component cannot run as a process.
func (r *Runtime) Check(c runtime.Component) (problems []error) {
	if command := r.command(c.Image); len(command) == 0 {
		problems = append(problems, fmt.Errorf("image %s is not under process.images in the configuration", c.Image))
	} else if _, err := exec.LookPath(command[0]); err != nil {
		problems = append(problems, fmt.Errorf("process.images maps image %s to a program that cannot be run: %w", c.Image, err))
	}
	if len(c.Volumes) > 0 || c.AddOns.ExternalCertificate != nil {
		problems = append(problems, fmt.Errorf("image %s runs as a local process, which can have neither volumes nor an external_cert", c.Image))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		switch {
		case name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(c.Env[name], "\x00"):
			problems = append(problems, fmt.Errorf("environment variable %q needs a name without \"=\", and may hold no NUL", name))
		case loaderVariable.MatchString(name):
			problems = append(problems, fmt.Errorf("a blueprint cannot set %s for a local process, since that decides what code runs; set it in the command under process.images", name))
		}
	}
	return problems
}
