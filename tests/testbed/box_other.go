//go:build !linux

package testbed

import "errors"

func unavailable() error { return errors.New("it needs Linux") }

func runInBox() int { panic("there is no box on this system") }
