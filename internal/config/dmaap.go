package config

// DMaaP is the bus controller.
type DMaaP struct {
	Endpoint `yaml:",inline"`
	// Owner labels the topics and feeds that are made.
	Owner string `yaml:"owner"`
}

func (p *problems) checkDMaaP(d *DMaaP) {
	if d != nil {
		p.checkEndpoint("dmaap", d.Endpoint)
	}
}
