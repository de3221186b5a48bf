package main

import (
	"path/filepath"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/process"
)

func (s *site) addProcesses(dir string) error {
	cbs := s.cbs
	options := process.Options{
		Dir: dir, FailureLog: filepath.Join(filepath.Dir(dir), "process-failures.log"),
		Images: map[string][]string{}, Scripts: map[string]map[string][]string{},
		Discovery: runtime.Discovery{Host: cbs.local.String(), HTTPPort: cbs.httpPort, HTTPSPort: cbs.tlsPort, ConsulHost: s.consulHost()},
	}
	options.CAFile, _ = cbs.forComponents()
	for pattern, program := range s.settings.Process.Images {
		options.Images[pattern], options.Scripts[pattern] = program.Command, program.Scripts
	}
	local, err := process.New(options)
	s.Runtimes.Local = local
	return err
}
