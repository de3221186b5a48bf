package demo

import "fmt"

func (d *demo) say(format string, args ...any) {
	fmt.Fprintf(d.Out, format+"\n", args...)
}

func (d *demo) step(title, request string) {
	d.steps++
	d.say("\n%d. %s", d.steps, title)
	d.detail("%s", request)
}

func (d *demo) detail(format string, args ...any) {
	d.say("   "+format, args...)
}
