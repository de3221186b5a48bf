package main

import (
	"fmt"
	"os"

	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/secrets"
)

func newClouds(settings config.Config, installation string, db *database.DB, vault *secrets.Vault, dir *dataDir) (clouds.Clouds, error) {
	self, err := os.Executable()
	if err != nil {
		return clouds.Clouds{}, fmt.Errorf("find this program: %w", err)
	}
	return clouds.New(settings.Clouds, clouds.Home{
		Installation: installation, DB: db, Reveal: vault.Reveal, Pin: fleet.New(db).Pin,
		DataDir: dir.root, LocalDir: dir.machines(), LocalCommand: []string{self, localMachineName},
	})
}
