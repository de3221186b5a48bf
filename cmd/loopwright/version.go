package main

import "github.com/spf13/cobra"

func upgradeCommands() []*cobra.Command { return nil }
