package database

import "github.com/pressly/goose/v3"

// SchemaVersion is the version that this build migrates a store to.
func SchemaVersion() (int64, error) {
	scripts, err := migrations.ReadDir("migrations")
	if err != nil {
		return 0, err
	}
	return goose.NumericComponent(scripts[len(scripts)-1].Name())
}
