package conformance

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// CloudSite is a cloud under test, which nothing else changes while a case runs.
type CloudSite struct {
	// Open returns a fresh driver on the same cloud, as after a restart.
	Open func(installation string) cloud.Driver
	// Template starts at least 4 machines, with every extra that the driver has.
	Template cloud.Template
	// Objects names all the machines, ports, addresses and volumes that exist, by asking the cloud and not the driver.
	Objects func() []string
}

// cloudPatience only bounds a test that has already failed.
const cloudPatience = 2 * time.Minute

// Cloud checks what every cloud.Driver promises. It calls setUp for each case.
// A setUp that gives each case a cloud of its own may call t.Parallel.
func Cloud(t *testing.T, setUp func(t *testing.T) CloudSite) {
	for name, test := range map[string]func(cloudCase){
		"target survives a restart":              cloudCase.stableTarget,
		"validation makes nothing":               cloudCase.validation,
		"a machine comes and goes by its ID":     func(c cloudCase) { c.lifecycle(false) },
		"a machine comes and goes by both ids":   func(c cloudCase) { c.lifecycle(true) },
		"repeated starts make one machine":       cloudCase.repeatedStart,
		"simultaneous starts make one machine":   cloudCase.simultaneousStarts,
		"release straight after start":           cloudCase.earlyRelease,
		"an unknown ID has no trace":             cloudCase.unknownID,
		"a release spares other machines":        cloudCase.neighbours,
		"another installation's are not touched": cloudCase.otherInstallation,
	} {
		t.Run(name, func(t *testing.T) {
			site := setUp(t)
			ctx, cancel := context.WithTimeout(t.Context(), cloudPatience)
			defer cancel()
			before := site.Objects()
			test(cloudCase{site, t, ctx, uuid.NewString()})
			assert.ElementsMatch(t, before, site.Objects(), "all that was made is gone")
		})
	}
}

func (c cloudCase) stableTarget() {
	before, err := c.driver().Target(c.ctx)
	require.NoError(c.t, err)
	assert.NotEmpty(c.t, before)
	ref := c.run(c.request())
	after, err := c.driver().Target(c.ctx)
	require.NoError(c.t, err)
	assert.Equal(c.t, before, after)
	c.end(ref)
}

func (c cloudCase) validation() {
	assert.Empty(c.t, c.driver().Validate(c.ctx, c.Template))
	c.expectListed()
}

func (c cloudCase) lifecycle(withCloudID bool) {
	before := c.Objects()
	ref := c.run(c.request())
	assert.Greater(c.t, len(c.Objects()), len(before))
	assert.Equal(c.t, c.find(ref), c.find(cloud.Ref{ID: ref.ID}))
	c.expectListed(ref.ID)

	if !withCloudID {
		ref.CloudID = ""
	}
	c.end(ref)
	assert.ElementsMatch(c.t, before, c.Objects())
	// Some clouds show an ended machine for a while.
	assert.Contains(c.t, []cloud.State{cloud.Absent, cloud.Failed}, c.find(ref).State)
	c.expectListed()
	_, err := c.driver().Release(c.ctx, ref)
	assert.NoError(c.t, err)
}

func (c cloudCase) repeatedStart() {
	request, driver := c.request(), c.driver()
	first, err := driver.Start(c.ctx, request)
	require.NoError(c.t, err)
	second, err := driver.Start(c.ctx, request)
	require.NoError(c.t, err)
	assert.Equal(c.t, first, second)

	ref := c.run(request)
	assert.Equal(c.t, first, ref.CloudID)
	objects, machine := c.Objects(), c.find(ref)
	assert.Equal(c.t, ref, c.run(request))
	assert.ElementsMatch(c.t, objects, c.Objects())
	assert.Equal(c.t, machine, c.find(ref))
	c.end(ref)
}

func (c cloudCase) simultaneousStarts() {
	none := len(c.Objects())
	single := c.run(c.request())
	each := len(c.Objects()) - none

	request := c.request()
	var (
		starts   sync.WaitGroup
		cloudIDs [4]string
		errs     [4]error
	)
	for i := range cloudIDs {
		driver := c.driver()
		starts.Go(func() { cloudIDs[i], errs[i] = driver.Start(c.ctx, request) })
	}
	starts.Wait()
	ref := c.run(request)
	for i := range cloudIDs {
		assert.NoError(c.t, errs[i])
		assert.Equal(c.t, ref.CloudID, cloudIDs[i])
	}
	assert.Len(c.t, c.Objects(), none+2*each)
	c.end(single)
	c.end(ref)
}

func (c cloudCase) earlyRelease() {
	before, request := len(c.Objects()), c.request()
	_, err := c.driver().Start(c.ctx, request)
	require.NoError(c.t, err)
	c.await("the release", func() bool {
		ended, err := c.driver().Release(c.ctx, cloud.Ref{ID: request.ID})
		if ended && err == nil {
			require.Len(c.t, c.Objects(), before, "the release was reported too early")
		}
		return err == nil && len(c.Objects()) == before
	})
	c.expectListed()
}

func (c cloudCase) unknownID() {
	c.expectNoTrace(cloud.Ref{ID: c.request().ID})
	c.expectListed()
}

func (c cloudCase) neighbours() {
	first, second := c.run(c.request()), c.run(c.request())
	assert.NotEqual(c.t, first.CloudID, second.CloudID)
	objects := c.Objects()
	third := c.run(c.request())
	c.expectListed(first.ID, second.ID, third.ID)

	c.end(third)
	assert.ElementsMatch(c.t, objects, c.Objects())
	c.end(cloud.Ref{ID: first.ID})
	c.expectListed(second.ID)
	assert.Equal(c.t, cloud.Running, c.find(second).State)
	c.end(second)
}

func (c cloudCase) otherInstallation() {
	other := c
	other.installation = uuid.NewString()
	ours, theirs := c.run(c.request()), other.run(other.request())
	objects := c.Objects()

	c.expectListed(ours.ID)
	for _, ref := range []cloud.Ref{theirs, {ID: theirs.ID}, {ID: c.request().ID, CloudID: theirs.CloudID}} {
		c.expectNoTrace(ref)
	}
	assert.ElementsMatch(c.t, objects, c.Objects())

	c.end(ours)
	other.expectListed(theirs.ID)
	assert.Equal(c.t, cloud.Running, other.find(theirs).State)
	other.end(theirs)
}

// request has the same name each time, since a driver may not rely on names.
func (c cloudCase) request() cloud.Request {
	request := cloud.Request{ID: strings.ReplaceAll(uuid.NewString(), "-", ""), Name: "conformance", Template: c.Template}
	if len(c.Template.Zones) > 0 {
		request.Zone = c.Template.Zones[0]
	}
	return request
}
