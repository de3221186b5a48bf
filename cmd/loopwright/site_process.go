package main

import (
	"path/filepath"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/process"
)

func (s *site) addProcesses(dir string) error {
	cbs, failures := s.cbs, filepath.Join(filepath.Dir(dir), "process-failures.log")
	if shared := s.settings.Process.Dir; shared != "" {
		dir, failures = shared, filepath.Join(shared, "failures.log")
	}
	options := process.Options{
		Dir: dir, FailureLog: failures,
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
