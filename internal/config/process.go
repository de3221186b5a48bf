package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Process lists the programs that may run on this machine, by image pattern.
type Process struct {
	Images map[string]Program `yaml:"images"`
	// Dir, if set, holds the processes in place of the data directory. The workers of one machine can share it.
	Dir string `yaml:"dir"`
}

// Program is a local stand-in for an image.
type Program struct {
	Command []string `yaml:"command"`
	// Scripts maps a blueprint's script_path to the command that stands in for it.
	Scripts map[string][]string `yaml:"scripts"`
}

// anchorPrograms leaves a bare name alone, to be looked up on PATH.
func (p Process) anchorPrograms(folder string) {
	for _, program := range p.Images {
		for _, command := range append(slices.Collect(maps.Values(program.Scripts)), program.Command) {
			if len(command) > 0 && strings.ContainsRune(command[0], filepath.Separator) {
				command[0] = anchored(command[0], folder)
			}
		}
	}
}

func (p *problems) checkProcess(process Process) {
	check := func(key string, command []string) {
		p.unless(len(command) > 0 && command[0] != "", "process.images.%s must list a program and its arguments", key)
	}
	for _, pattern := range slices.Sorted(maps.Keys(process.Images)) {
		program := process.Images[pattern]
		check(pattern+".command", program.Command)
		for _, path := range slices.Sorted(maps.Keys(program.Scripts)) {
			check(pattern+".scripts."+path, program.Scripts[path])
		}
	}
}
