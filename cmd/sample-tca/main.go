// Command sample-tca is a small threshold-crossing analytics component. It gets
// its thresholds from config binding and raises alerts for the measurements posted to it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/loopwright/loopwright/internal/sampletca"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := sampletca.Run(ctx, os.Getenv, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sample-tca:", err)
		os.Exit(1)
	}
}
