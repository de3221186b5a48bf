package clouds_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
)

func TestTheDataDirectoryIsNeverUploaded(t *testing.T) {
	for folder, refused := range map[string]bool{"/srv": true, "/srv/data/certs": true, "/srv/data-files": false} {
		settings := map[string]config.Cloud{"c": {Driver: config.LocalDriver, Templates: map[string]config.MachineTemplate{"t": {Upload: folder}}}}
		_, err := clouds.New(settings, clouds.Home{DataDir: "/srv/data"})
		assert.Equal(t, refused, err != nil, folder)
	}
}

func TestAnUnknownDriverIsRefused(t *testing.T) {
	_, err := clouds.New(map[string]config.Cloud{"c": {Driver: "azure"}}, clouds.Home{})
	assert.ErrorContains(t, err, `there is no driver "azure"; the drivers are byon, ec2, local, openstack`)
}
