package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/loopwright/loopwright/internal/wire"
)

const (
	frameInterval = 120 * time.Millisecond
	maxNameWidth  = 32

	red, green, yellow, cyan, faint = "31", "32", "33", "36", "2"
)

// liveView redraws a line for each node in place. Warnings stay above them.
type liveView struct {
	screen io.Writer
	colour bool
	size   func() (columns, rows int)
	stop   chan struct{}
	ticker sync.WaitGroup

	mutex    sync.Mutex
	progress wire.Progress
	lost     bool
	warnings []string // not yet printed
	ticks    int
	drawn    int // lines of the last frame
}

func newLiveView(screen io.Writer, colour bool, size func() (columns, rows int)) *liveView {
	v := &liveView{screen: screen, colour: colour, size: size, stop: make(chan struct{})}
	v.ticker.Go(func() {
		for ticks := time.Tick(frameInterval); ; {
			select {
			case <-ticks:
				v.locked(v.draw)
			case <-v.stop:
				return
			}
		}
	})
	return v
}

func (v *liveView) locked(do func()) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	do()
}

func (v *liveView) Event(e wire.Event) {
	if e.Level == "warning" {
		v.locked(func() { v.warnings = append(v.warnings, eventLine(e)) })
	}
}

func (v *liveView) Progress(p wire.Progress) { v.locked(func() { v.progress, v.lost = p, false }) }
func (v *liveView) Lost(error)               { v.locked(func() { v.lost = true }) }

// Close leaves the last frame on the screen.
func (v *liveView) Close() {
	close(v.stop)
	v.ticker.Wait()
	v.locked(v.draw)
}

func (v *liveView) draw() {
	var out strings.Builder
	if v.drawn > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA\x1b[J", v.drawn)
	}
	for _, warning := range v.warnings {
		out.WriteString(v.paint(yellow, warning) + "\n")
	}
	lines := v.frame(v.size())
	for _, line := range lines {
		out.WriteString(line + "\n")
	}
	v.warnings, v.drawn, v.ticks = nil, len(lines), v.ticks+1
	_, _ = io.WriteString(v.screen, out.String())
}

// frame neither wraps nor scrolls, since the cursor could then not find its way back to the top.
func (v *liveView) frame(columns, rows int) []string {
	const besideNodes = 2 // the summary, and the cursor's line
	nodes := mostActive(v.progress.Nodes, max(rows-besideNodes, 0))
	nameWidth := 0
	for _, n := range nodes {
		nameWidth = min(max(nameWidth, cells(oneLine(n.Node))), maxNameWidth)
	}
	lines := each(nodes, func(n wire.NodeProgress) string {
		mark, colour := v.mark(n.State)
		name := fit(oneLine(n.Node), nameWidth)
		name += strings.Repeat(" ", nameWidth-cells(name))
		return v.paint(colour, fit(fmt.Sprintf("%s %s  %-8s  %s", mark, name, oneLine(n.State), oneLine(n.Message)), columns-1))
	})
	if summary := v.summary(len(v.progress.Nodes) - len(nodes)); summary != "" {
		lines = append(lines, v.paint(faint, fit(summary, columns-1)))
	}
	return lines
}

func (v *liveView) summary(hidden int) string {
	o, more := v.progress.Operation, when(hidden > 0, fmt.Sprintf("(%d more) ", hidden))
	if v.lost {
		return more + reconnecting
	} else if o.Status != processing {
		return more
	}
	return more + cmp.Or(waitingFor(o), oneLine(when(o.Cause != "", "Turning back: "+o.Cause)), age(o.CreatedAt)+"; Ctrl-C detaches")
}

func (v *liveView) mark(state string) (mark, colour string) {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	turning := string(spinner[v.ticks%len(spinner)])
	switch state {
	case "done":
		return "✓", green
	case failed:
		return "✗", red
	case "undone":
		return "↩", faint
	case "running":
		return turning, cyan
	case "retrying", "undoing":
		return turning, yellow
	}
	return "·", faint
}

func (v *liveView) paint(colour, line string) string {
	if !v.colour {
		return line
	}
	return "\x1b[" + colour + "m" + line + "\x1b[0m"
}

// mostActive keeps the order of the nodes if all fit.
func mostActive(nodes []wire.NodeProgress, room int) []wire.NodeProgress {
	if len(nodes) <= room {
		return nodes
	}
	rising := []string{"waiting", "running", "undoing", "retrying", failed}
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b wire.NodeProgress) int {
		return slices.Index(rising, b.State) - slices.Index(rising, a.State)
	})[:room]
}

// fit cuts a line to a number of the terminal's cells.
func fit(line string, room int) string {
	if cells(line) <= room {
		return line
	}
	used := 0
	for i, r := range line {
		if used += cells(string(r)); used >= room {
			return line[:i] + "…"
		}
	}
	return line
}

func cells(s string) (n int) {
	for _, r := range s {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}
