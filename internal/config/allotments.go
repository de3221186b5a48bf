package config

import (
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
)

// Homing says how the provider of an allotted resource is picked.
type Homing struct {
	Rule    homing.Rule `yaml:"rule"`
	Service *Endpoint   `yaml:"service"`
}

func (p *problems) checkHoming(h Homing) {
	p.unless(slices.Contains([]homing.Rule{"", homing.Spread, homing.Pack, homing.Nearest}, h.Rule), "homing.rule must be spread, pack or nearest")
	if h.Service != nil {
		p.checkEndpoint("homing.service", *h.Service)
	}
}

func (p *problems) checkControllers(controllers []Endpoint) {
	seen := map[controller.Pattern]string{}
	for i, entry := range controllers {
		key := fmt.Sprintf("controllers[%d]", i)
		p.checkCredentials(key, entry)
		pattern, err := controller.ParsePattern(entry.URL)
		p.unless(err == nil, "%s.url %v", key, err)
		earlier, taken := seen[pattern]
		p.unless(err != nil || !taken, "%s.url allows the same as %s: keep one", key, earlier)
		seen[pattern] = key
	}
}
