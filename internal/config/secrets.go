package config

import "regexp"

// Unless a pattern is configured, a name is secret if it has one of these words, and does not end
// in one that makes it a fact about the secret, as in password_file or tokenUrl.
var (
	secretWord = regexp.MustCompile(`(?i:pass(word|wd|phrase|code)|pwd|pswd|userpw|credential|(private|api|access|secret)[_.-]?key)` +
		`|(?i:secrets?|token)($|[^a-z])|(?i:(^|[_.-])(pass|pw))$`)
	aboutSecret = regexp.MustCompile(`(?i:[_.-](file|path|dir|directory|location|url|uri|endpoint|name|username|user|type|enabled|required|length|ttl|timeout))$` +
		`|[a-z](File|Path|Dir|Directory|Location|Url|URL|Uri|URI|Endpoint|Name|Username|User|Type|Enabled|Required|Length|TTL|Timeout)$`)
)

// Secrets says where the key of the secret store is, if not in the data directory, and which inputs are secret.
type Secrets struct {
	KeyFile      string `yaml:"key_file"`
	InputPattern string `yaml:"input_pattern"`
}

// InputRule returns what tells, by its name, whether an input or a member of one is secret.
func (s Secrets) InputRule() func(name string) bool {
	if s.InputPattern != "" {
		return regexp.MustCompile(s.InputPattern).MatchString // Load has checked it
	}
	return func(name string) bool { return secretWord.MatchString(name) && !aboutSecret.MatchString(name) }
}

func (p *problems) checkSecrets(s Secrets) {
	_, err := regexp.Compile(s.InputPattern)
	p.unless(err == nil, "secrets.input_pattern must be a regular expression in RE2 syntax, such as (?i)password|token")
}
