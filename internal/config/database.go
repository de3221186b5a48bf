package config

// Database is the PostgreSQL database that holds the store, in place of the SQLite file.
type Database struct {
	// URL is as libpq takes it, without the password.
	URL            string `yaml:"url"`
	Password       string `yaml:"password"`
	MaxConnections int    `yaml:"max_connections"`
}

func (p *problems) checkDatabase(c *Config) {
	p.unless(c.Database == nil || c.Database.URL != "", "database.url must be given, such as postgres://loopwright@db/loopwright")
}
