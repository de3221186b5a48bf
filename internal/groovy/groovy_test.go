package groovy_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/groovy"
)

// show writes a value compactly, with a variable as <name>.
func show(v groovy.Value) string {
	var members []string
	for _, part := range v.Parts {
		if members = append(members, part.Literal); part.Variable != "" {
			members = append(members, "<"+part.Variable+">")
		}
	}
	for _, item := range v.Items {
		members = append(members, show(item))
	}
	for _, field := range v.Fields {
		members = append(members, field.Name+"="+show(field.Value))
	}
	joined := strings.Join(members, " ")
	return map[groovy.Kind]string{
		groovy.Null: "null", groovy.Text: "'" + strings.Join(members, "") + "'", groovy.Name: v.Name, groovy.Closure: "closure",
		groovy.List: "[" + joined + "]", groovy.Map: "map[" + joined + "]", groovy.Block: v.Name + "{" + joined + "}",
	}[v.Kind]
}

var grammar = map[string]string{
	`user { apiKey "k" }`:                         `user=user{apiKey='k'}`,
	"package a.b\nsize -5; name = 'x';":           `size='-5' name='x'`,
	"t ([ A : b { }, \"C\" : d\n{ e f } , ])":     `t=map[A=b{} C=d{e=f}]`,
	"a ([])\nb ([ : ])\nc null\nd false":          `a=[] b=map[] c=null d='false'`,
	"/* x\n*/ a \"http://h\" // y":                `a='http://h'`,
	`a (["web", group]as String[])`:               `a=['web' group]`,
	`a org.x.Modes.SCP`:                           `a=org.x.Modes.SCP`,
	`a "${b}/$c-\$d 5$"`:                          `a='<b>/<c>-$d 5$'`,
	`a '${b}\'\n\u00e9\ud83d\ude00'`:              "a='${b}'\né😀'",
	"a \"\"\"x\n\"y\" $z\"\"\"":                   "a='x\n\"y\" <z>'",
	`a Arrays.asList([b, c] as String[])`:         `a=[b c]`,
	"a ([ n : ([\n ([id : 1])\n ]) ])":            `a=map[n=[map[id='1']]]`,
	"a ([s : { ip -> x(\"}\") { } // }\n}, b:1])": `a=map[s=closure b='1']`,
}

func TestGrammarAsPeopleSaveIt(t *testing.T) {
	for source, want := range grammar {
		for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"), strings.Replace(source, " ", "\u00a0", 1)} {
			fields, err := groovy.Parse([]byte(saved))
			require.NoError(t, err, saved)
			assert.Equal(t, "{"+want+"}", show(groovy.Value{Kind: groovy.Block, Fields: fields}), saved)
		}
	}
}

var mistakes = map[string]string{
	"a {\n b 1\n":                     "line 1: this block is never closed",
	"a 1\n}":                          "line 2: this } closes nothing",
	"\na \"hunter2\nb 1":              "line 2: this string is never closed",
	"\n/* a":                          "line 2: this comment is never closed",
	"a ([\n_MARK_,\n\"b\" : 1])":      "line 2: this entry of a map has no key",
	"a ([\n_MARK_\n\"b\" : 1])":       "line 2: expected a comma or ] after this name",
	"/*\n*/\na \"hunter2\" + b":       "line 3: expected the end of the line",
	"def a = 1":                       "line 1: expected the end of the line",
	`a "${hunter2.b()}"`:              "line 1: only a plain name",
	`a "C:\hunter2"`:                  "line 1: this backslash",
	"a “hunter2”":                     "line 1: this is a typographic quote",
	"a ([b : {\n":                     "line 1: this closure is never closed",
	"a\nb 1":                          "line 1: expected a value",
	"a " + strings.Repeat("[(", 5000): "limit of 100 levels",
	strings.Repeat("a {", 5000):       "limit of 100 levels",
}

func TestMistakesHaveALineAndQuoteNothing(t *testing.T) {
	for source, want := range mistakes {
		_, err := groovy.Parse([]byte(source))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := groovy.Parse(make([]byte, 1<<20+1))
	assert.ErrorContains(t, err, "limit of 1 MiB")
}

var properties = map[string]map[string]string{
	"// c\nuser = \"a\" // d\nport=22\nkey=\nno=null\n# e\nhome=\"/home/${user}\"; same=user\nl=[port]": {
		"user": "'a'", "port": "'22'", "key": "null", "no": "null", "home": "'/home/a'", "same": "'a'", "l": "['22']",
	},
	"a =\n  'b'\nc=\"\\${x}\"": {"a": "'b'", "c": "'${x}'"},
	"# c\n! d\nuser = admin \npw=a${x}#b//c\"\nurl: http\\://h\nlong=a,\\\n  b\nhost=[::1]:22\nnone=\n": {
		"user": "'admin'", "pw": `'a${x}#b//c"'`, "url": "'http://h'", "long": "'a,b'", "host": "'[::1]:22'", "none": "''",
	},
}

func TestBothFormsOfProperties(t *testing.T) {
	for source, want := range properties {
		for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, " ", "\u00a0")} {
			parsed, err := groovy.ParseProperties([]byte(saved))
			require.NoError(t, err, saved)
			got := map[string]string{}
			for name, value := range parsed {
				got[name] = show(value)
			}
			assert.Equal(t, want, got, saved)
		}
	}
}

func TestMistakesInProperties(t *testing.T) {
	doubling := []byte(`v0="ab"`)
	for i := range 60 {
		doubling = fmt.Appendf(doubling, "\nv%d=[v%d, v%[2]d]", i+1, i)
	}
	for source, want := range map[string]string{
		"a=\"b\"\npw=hunter2":    "line 2: this value uses a name that no line above defines; the file is Groovy, as line 1 shows",
		"a=b\nhunter2":           "line 2: expected name=value",
		"a=b\npw=a\\hunter2":     "line 2: this backslash",
		"a=\"b\"\n}":             "line 2: expected name = value",
		"pw=\"hunter2\nb=\"c\"":  "line 1: this string is never closed",
		"pw=\"a$hunter2\"\nb=22": "line 1: this value uses a name",
		string(doubling):         "limit of 32 MiB",
	} {
		_, err := groovy.ParseProperties([]byte(source))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{grammar, mistakes} {
		for source := range seeds {
			f.Add(source[:min(len(source), 400)])
		}
	}
	for source := range properties {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		fields, parseErr := groovy.Parse([]byte(source))
		defined, propertiesErr := groovy.ParseProperties([]byte(source))
		_, fillErr := groovy.Fill(groovy.Value{Kind: groovy.Block, Line: 1, Fields: fields}, defined)
		for _, err := range []error{parseErr, propertiesErr, fillErr} {
			if err != nil {
				fault, ok := errors.AsType[*groovy.Error](err)
				require.True(t, ok, err)
				require.Positive(t, fault.Line)
				require.LessOrEqual(t, fault.Line, 1+strings.Count(source, "\n")+strings.Count(source, "\r"))
			}
		}
	})
}
