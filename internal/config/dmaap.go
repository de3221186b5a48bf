package config

// DMaaP is the bus controller.
type DMaaP struct{}

func (p *problems) checkDMaaP(*DMaaP) {}
