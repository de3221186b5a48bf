package config

// Database is the PostgreSQL database that holds the store, in place of the SQLite file.
type Database struct {
	// URL is as libpq takes it, without the password.
	URL            string `yaml:"url"`
	Password       string `yaml:"password"`
	MaxConnections int    `yaml:"max_connections"`
}

func (p *problems) checkDatabase(c *Config) {
	if c.Database == nil {
		return
	}
	p.unless(c.Database.URL != "", "database.url must be given, such as postgres://loopwright@db/loopwright")
	p.unless(c.Database.MaxConnections == 0 || c.Database.MaxConnections >= 2, "database.max_connections must be at least 2: one writes, and the rest read")
}
