package config

// Postgres is the servers that hold components' databases.
type Postgres struct{}

func (p *problems) checkPostgres(Postgres) {}
