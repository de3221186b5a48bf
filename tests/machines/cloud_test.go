package machines_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
	"github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

const sweepGrace = 4 * time.Second

// In these, sshd hosts stand in for the instances of an emulated cloud.
func TestClouds(t *testing.T) {
	together(t, fmt.Sprintf("{watch_interval: 1000h, sweep_interval: 1s, sweep_grace: %s}", sweepGrace), map[string]func(*site){
		"ec2":       ec2InstallAndPendingRelease,
		"openstack": openStackInstall,
		"stray":     sweepReleasesOnlyOurStrays,
		"vanished":  sweepNoticesAMachineThatLeft,
	})
}

func ec2Cloud(account *ec2test.Cloud, keys ...string) string {
	return fmt.Sprintf(`{driver: ec2, visibility_lag: 1s, ec2: {region: %s, endpoint: %q, access_key_id: %s, secret_access_key: %s}, `+
		`templates: {small: {image: %s, networks: [%s], security_groups: [%s], %s}}}`,
		ec2test.Region, account.URL, ec2test.AccessKeyID, ec2test.SecretAccessKey, account.Image, ec2test.SubnetA, ec2test.SecurityGroup, strings.Join(keys, ", "))
}

func (s *site) serveEC2(hosts int, keys ...string) (*ec2test.Cloud, lab) {
	l := newLab(s.t, hosts)
	account := ec2test.Start(s.t, l.Addresses...)
	s.serve(ec2Cloud(account, append(keys, "hardware: "+ec2test.Hardware, l.byKey(), acting(labHome))...))
	return account, l
}

func ec2InstallAndPendingRelease(s *site) {
	t := s.t
	account, l := s.serveEC2(1, "public_address: true, volumes: [{device: /dev/sdf, size_gib: 1}], tags: {team: blue}")
	install := s.install(s.blueprint(1, ""))
	s.Succeeds(install)
	m, instances := s.machines("ready")[0], account.Instances()
	require.Len(t, instances, 1)
	assert.Equal(t, m.CloudID, instances[0].ID)
	assert.Subset(t, instances[0].Tags, map[string]string{cloud.MachineLabel: m.ID, "team": "blue"})
	assert.Contains(t, strings.Join(account.Objects(), " "), "eipalloc-")
	assert.Equal(t, []string{"host 0 install", "app 0 start " + l.Addresses[0]}, l.board(0).journal())
	assert.NotContains(t, allFiles(t, l.Home(0)), ec2test.SecretAccessKey)
	s.checkHistory("", s.childID(install), ec2test.SecretAccessKey)

	account.SetFaults(func(call ec2test.Call) (fault ec2test.Fault) {
		if call.Action == "TerminateInstances" {
			fault.Code = "UnauthorizedOperation"
		}
		return fault
	})
	s.Uninstall(s.name)
	pending := s.awaitMachine(m.ID, "says why its release is pending", func(m machine) bool { return strings.Contains(m.Problem, "UnauthorizedOperation") })
	assert.Equal(t, "releasing", pending.State)
	assert.Len(t, s.machines(""), 1)
	assert.Len(t, account.Instances(), 1)

	account.SetFaults(nil)
	s.awaitMachine(m.ID, "is released", func(m machine) bool { return m.State == "released" })
	assert.Empty(t, account.Objects())
}

func launch(t *testing.T, account *ec2test.Cloud, labels map[string]string) (instanceID string) {
	specification := types.TagSpecification{ResourceType: types.ResourceTypeInstance}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		specification.Tags = append(specification.Tags, types.Tag{Key: &key, Value: new(labels[key])})
	}
	launched, err := account.Client.RunInstances(t.Context(), &ec2.RunInstancesInput{
		ImageId: &account.Image, InstanceType: ec2test.Hardware, MinCount: new(int32(1)), MaxCount: new(int32(1)), TagSpecifications: []types.TagSpecification{specification},
	})
	require.NoError(t, err)
	return *launched.Instances[0].InstanceId
}

func instanceIDs(account *ec2test.Cloud) (ids []string) {
	for _, instance := range account.Instances() {
		ids = append(ids, instance.ID)
	}
	return ids
}

func sweepReleasesOnlyOurStrays(s *site) {
	t := s.t
	account, _ := s.serveEC2(4)
	s.Succeeds(s.install(s.bare(1, "")))
	ours := account.Instances()[0]
	strayID := strings.Repeat("5", 32)
	kept := []string{
		ours.ID,
		launch(t, account, map[string]string{"Name": "unlabelled"}),
		launch(t, account, map[string]string{cloud.InstallationLabel: "another", cloud.MachineLabel: strayID}),
	}
	launched := time.Now()
	stray := launch(t, account, map[string]string{cloud.InstallationLabel: ours.Tags[cloud.InstallationLabel], cloud.MachineLabel: strayID})
	harness.Until(t, "the stray is shown", func() bool { return len(s.cloud().Sweep.Strays) > 0 })
	assert.Equal(t, strayID, s.cloud().Sweep.Strays[0].ID)
	harness.Until(t, "the stray is forgotten", func() bool { return len(s.cloud().Sweep.Strays) == 0 })
	assert.GreaterOrEqual(t, time.Since(launched), sweepGrace)
	assert.ElementsMatch(t, kept, instanceIDs(account), "the stray is %s", stray)

	s.checkHistory("machine-sweep", s.trigger("machine-sweep"), ec2test.SecretAccessKey)
	s.uninstall()
	assert.ElementsMatch(t, kept[1:], instanceIDs(account))
}

func sweepNoticesAMachineThatLeft(s *site) {
	t := s.t
	account, l := s.serveEC2(2)
	s.Succeeds(s.install(s.blueprint(1, "")))
	m := s.machines("ready")[0]
	l.Stop(l.host(m))
	_, err := account.Client.TerminateInstances(t.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{m.CloudID}})
	require.NoError(t, err)
	assert.Equal(t, "the cloud no longer has it", s.awaitMachine(m.ID, "is dead", func(m machine) bool { return m.State == "dead" }).Cause)

	s.checkHistory("machine-watch", s.trigger("machine-watch"))
	s.Succeeds(s.awaitOperation("replace", 1))
	assert.Equal(t, []string{s.machines("ready")[0].CloudID}, instanceIDs(account))
	assert.Len(t, l.board(1-l.host(m)).journal(), 2)
	s.uninstall()
	assert.Empty(t, account.Objects())
}

func openStackInstall(s *site) {
	t, l := s.t, newLab(s.t, 1)
	project := openstacktest.Start(t, l.Addresses...)
	s.serve(fmt.Sprintf(`{driver: openstack, visibility_lag: 1s, openstack: {auth_url: %q, region: %s, domain: %s, project: %s, username: %s, password: %s}, `+
		`templates: {small: {image: %s, hardware: %s, networks: [%s], public_address: true, volumes: [{size_gib: 1}], %s, %s}}}`,
		project.AuthURL, openstacktest.Region, openstacktest.Domain, openstacktest.Project, openstacktest.Username, openstacktest.Password,
		openstacktest.Image, openstacktest.Flavor, openstacktest.Network, l.byKey(), acting(labHome)))
	install := s.install(s.blueprint(1, ""))
	s.Succeeds(install)
	assert.Len(t, project.Objects(), 4, "a server, its port, its floating IP and its volume")
	assert.Contains(t, project.Objects(), "server "+s.machines("ready")[0].CloudID)
	assert.Equal(t, []string{"host 0 install", "app 0 start " + l.Addresses[0]}, l.board(0).journal())
	s.checkHistory("", s.childID(install), openstacktest.Password)
	s.uninstall()
	assert.Empty(t, project.Objects())
}
