package main

import (
	"path/filepath"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/process"
	"github.com/loopwright/loopwright/internal/config"
)

// addProcesses keeps them in dir, unless the configuration names a folder. It touches neither unless the site works for their pool.
func (s *site) addProcesses(dir string) error {
	cbs := s.cbs
	options := process.Options{
		Images: map[string][]string{}, Scripts: map[string]map[string][]string{},
		Discovery: runtime.Discovery{Host: cbs.local.String(), HTTPPort: cbs.httpPort, HTTPSPort: cbs.tlsPort, ConsulHost: s.consulHost()},
	}
	options.CAFile, _ = cbs.forComponents()
	switch shared := s.settings.Process.Dir; {
	case !s.worksFor(config.RuntimePool):
	case shared != "":
		options.Dir, options.IDFile, options.FailureLog = shared, filepath.Join(shared, ".id"), filepath.Join(shared, "failures.log")
	default:
		options.Dir, options.IDFile, options.FailureLog = dir, dir+".id", filepath.Join(filepath.Dir(dir), "process-failures.log")
	}
	for pattern, program := range s.settings.Process.Images {
		options.Images[pattern], options.Scripts[pattern] = program.Command, program.Scripts
	}
	local, err := process.New(options)
	s.Runtimes.Local = local
	return err
}
