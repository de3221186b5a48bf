package config

// Secrets says where the key of the secret store is, if not in the data directory, and which inputs are secret.
type Secrets struct {
	KeyFile      string `yaml:"key_file"`
	InputPattern string `yaml:"input_pattern"`
}

func defaultSecrets() Secrets { return Secrets{} }

func (p *problems) checkSecrets(Secrets) {}
