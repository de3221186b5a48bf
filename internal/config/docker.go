package config

// Docker is the engines that run components.
type Docker struct{}

func (p *problems) checkDocker(Docker) {}
