package main

import "github.com/spf13/cobra"

func authCommands() []*cobra.Command { return nil }
