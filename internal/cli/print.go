package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/loopwright/loopwright/internal/text"
)

// harmless prints text without what could drive a terminal, or make a line read as another.
type harmless struct{ raw io.Writer }

func isHarmful(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

func defuse(s string) string {
	return strings.Map(func(r rune) rune {
		if isHarmful(r) {
			return -1
		}
		return r
	}, s)
}

func (h harmless) printf(format string, args ...any) {
	_, _ = io.WriteString(h.raw, defuse(fmt.Sprintf(format, args...)))
}

// oneLine makes text fit for a cell, or for a line among others.
func oneLine(s string) string { return defuse(text.OneLine(s, math.MaxInt)) }

// table prints nothing without rows. The header's columns are parted by commas, and it may be empty.
func (h harmless) table(header string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if header != "" {
		rows = slices.Insert(rows, 0, strings.Split(header, ","))
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := each(row, func(cell string) string { return cmp.Or(oneLine(cell), "-") })
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // into memory
	h.printf("%s", aligned.String())
}

// section is a table that follows other text.
func (h harmless) section(header string, rows [][]string) {
	if len(rows) > 0 {
		h.printf("\n")
		h.table(header, rows)
	}
}

// facts prints pairs of a label and a value, except where the value is empty.
func (h harmless) facts(pairs ...string) {
	var rows [][]string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			rows = append(rows, []string{pair[0] + ":", pair[1]})
		}
	}
	h.table("", rows)
}

func (h harmless) warn(warnings []string) {
	for _, warning := range warnings {
		h.printf("warning: %s\n", oneLine(warning))
	}
}

// show prints a result: as one JSON document, or else for people.
func (s *session) show(result any, forPeople func()) error {
	if !s.json {
		forPeople()
		return nil
	}
	document, err := encodeJSON(result, "  ")
	if err == nil {
		_, err = fmt.Fprintln(s.out.raw, document)
	}
	return err
}

// encodeJSON also escapes the harmful characters that JSON would allow as they are.
func encodeJSON(value any, indent string) (string, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	var escaped strings.Builder
	for _, r := range strings.TrimSpace(plain.String()) {
		if isHarmful(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String(), err
}

// literal writes a value that came as JSON, so that text can be told from a number.
func literal(value any) string {
	encoded, _ := encodeJSON(value, "")
	return encoded
}

// bare is literal, but leaves text without quotes.
func bare(value any) string {
	if s, isText := value.(string); isText {
		return s
	}
	return literal(value)
}

func valueRows(values map[string]any) [][]string {
	return each(slices.Sorted(maps.Keys(values)), func(name string) []string { return []string{name, bare(values[name])} })
}

// age is as coarse as kubectl's.
func age(t time.Time) string {
	const day = 24 * time.Hour
	switch since := max(time.Since(t), 0); {
	case t.IsZero():
		return ""
	case since < 2*time.Minute:
		return fmt.Sprintf("%ds", since/time.Second)
	case since < 2*time.Hour:
		return fmt.Sprintf("%dm", since/time.Minute)
	case since < 2*day:
		return fmt.Sprintf("%dh", since/time.Hour)
	default:
		return fmt.Sprintf("%dd", since/day)
	}
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func when(holds bool, s string) string {
	if holds {
		return s
	}
	return ""
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
