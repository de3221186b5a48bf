package cli

import (
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/wire"
)

// view shows an operation as it runs.
type view interface {
	apiclient.Watcher
	Close()
}

func newView(log harmless) view {
	fd, is := terminal(log.raw)
	if !is || os.Getenv("TERM") == "dumb" {
		return &plainView{log: log}
	}
	return newLiveView(log.raw, os.Getenv("NO_COLOR") == "", func() (columns, rows int) {
		if columns, rows, err := term.GetSize(fd); err == nil && columns > 0 && rows > 0 {
			return columns, rows
		}
		return 80, 24
	})
}

// plainView prints a line for each event.
type plainView struct {
	log     harmless
	waiting string
}

func (v *plainView) Event(e wire.Event) { v.log.printf("%s\n", eventLine(e)) }
func (v *plainView) Lost(error)         { v.log.printf("%s\n", reconnecting) }
func (v *plainView) Close()             {}

func (v *plainView) Progress(p wire.Progress) {
	waiting := waitingFor(p.Operation)
	if waiting != "" && waiting != v.waiting {
		v.log.printf("%s\n", waiting)
	}
	v.waiting = waiting
}

const reconnecting = "Lost the server; reconnecting"

func waitingFor(o wire.Operation) string {
	return when(len(o.WaitingFor) > 0, oneLine("Waiting for a worker of: "+strings.Join(o.WaitingFor, ", ")))
}

func eventLine(e wire.Event) string {
	return e.Time.Local().Format(time.TimeOnly) + " " + oneLine(when(e.Node != "", "["+e.Node+"] ")+when(e.Level == "warning", "warning: ")+e.Message)
}
