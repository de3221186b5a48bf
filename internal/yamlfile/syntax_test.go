package yamlfile

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `version: one
# Types first.
node_types:
  acme.Tunnel:
    # What it comes from.
    derived_from: acme.Base
    requirements:
     - provider:
         node: acme.Mux # any will do
         occurrences: [1, 1]
     - host: server
       optional: true
    tags:
    - red
    - green
    description: |
      Two lines
      of text
  org:acme:Mux:
    url: http://mux.example:80/a
    "quoted key":
      size: 10 GB
      count: 2

    limits: {low: 1, high: 2}
  Edge router 0:
    größe: 'large'
    last: true
outputs:
  vni: 7
  name: x
`

// pastings are ways in which the same text arrives.
var pastings = map[string]*strings.Replacer{
	"plain":           strings.NewReplacer(),
	"CRLF":            strings.NewReplacer("\n", "\r\n"),
	"CR":              strings.NewReplacer("\n", "\r"),
	"no-break spaces": strings.NewReplacer("  ", "\u00a0 ", ": ", ":\u00a0", ":\n", ":\u2007\u202f\n"),
}

func TestPastedTextReadsTheSame(t *testing.T) {
	decode := func(source string) (plain any) {
		root, failure := Read([]byte(source))
		require.Nil(t, failure)
		require.NoError(t, root.Decode(&plain))
		return plain
	}
	for name, pasting := range pastings {
		assert.Equal(t, decode(sample), decode(pasting.Replace(sample)), name)
	}
}

func TestEveryMisprintedColonIsReportedAtItsLine(t *testing.T) {
	lines := strings.Split(sample, "\n")
	for _, slip := range []struct{ from, to, message string }{
		{`^(.*?):( .*|)$`, "$1$2", missingColon},
		{`^(.*?): (.*)$`, "$1:$2", missingSpace},
		{`^(.*?: [^#|]*[^#| ])( #.*|)$`, "$1:$2", strayColon},
	} {
		from, tried := regexp.MustCompile(slip.from), 0
		for i, line := range lines {
			if !from.MatchString(line) {
				continue
			}
			tried++
			broken := slices.Clone(lines)
			broken[i] = from.ReplaceAllString(line, slip.to)
			for name, pasting := range pastings {
				_, failure := Read([]byte(pasting.Replace(strings.Join(broken, "\n"))))
				if assert.NotNil(t, failure, "%s: %s", name, broken[i]) {
					assert.Equal(t, i+1, failure.Line, "%s: %s", name, broken[i])
					assert.Contains(t, failure.Message, slip.message, "%s: %s", name, broken[i])
				}
			}
		}
		assert.Greater(t, tried, 10)
	}
}

func TestMisprints(t *testing.T) {
	for source, want := range map[string]SyntaxError{
		"a:\n  b: 1\n  ...\n":                     {3, 3, ellipsis},
		"a:\n  …\n  b: 1\n":                       {2, 3, ellipsis},
		"a:\n  b 1\n  c 2\n  d: 3\n":              {2, 4, missingColon},
		"a:\n  b\n    c: d:\n":                    {2, 4, missingColon},
		"a:\n  b\n    # note\n\n    - c: 1\n":     {2, 4, missingColon},
		"a:\n  b\n  - c\n  - d\n  e: 1\n":         {2, 4, missingColon},
		"a:\n  b {c: 1, d: 2}\n":                  {2, 4, missingColon},
		"a: 1\nb":                                 {2, 2, missingColon},
		"a: 1\nA heading from the page\n\nb: 2\n": {2, 2, missingColon},
		"é: ü:   \n":                              {1, 5, strayColon},
		"a: b: c\n":                               {1, 5, secondColon},
		"a: : c\n":                                {1, 4, secondColon},
		"password:hunter2\nuser: me\n":            {1, 9, missingSpace},
	} {
		want.Message = "cannot read the YAML: " + want.Message
		_, failure := Read([]byte(source))
		assert.Equal(t, &want, failure, source)
	}
}

func TestOtherFaultsAreNotBlamedOnAColon(t *testing.T) {
	for source, line := range map[string]int{
		"a:\n  - b\n  - c\n  d: 1\n": 4,
		"a: b\n  c: d\n":             2,
		"a: b\n  c:\n":               2,
		"a:\n    b: 1\n  c: 2\n":     3,
		"a: [b,\n  c\nd: 1\n":        3,
		"a:\n  b\n\tc: 1\n":          3,
		"a\n---\nb: 1\n":             2,
		"a:\n  - b\n c\n":            3,
	} {
		_, failure := Read([]byte(source))
		require.NotNil(t, failure, source)
		assert.Equal(t, line, failure.Line, source)
		assert.NotRegexp(t, "is missing|stray|second colon", failure.Message, source)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{sample, "a\n  b: c:", "a:b\r- c\u2028 ...", "a:\u00a0b\n\u00a0\"c\" d"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		if root, failure := Read(source); failure != nil {
			assert.Nil(t, root)
			assert.Positive(t, failure.Line)
			assert.Positive(t, failure.Column)
			assert.NotEqual(t, "cannot read the YAML: ", failure.Message)
		}
	})
}
