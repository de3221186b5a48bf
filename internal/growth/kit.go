package growth

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/config"
)

const maxFileBytes = 16 << 20

// kit is all that a machine is given besides the program. Paths count from the program's folder there.
type kit struct {
	arguments []string
	files     map[string][]byte
	// folders maps each path there to an upload folder here.
	folders map[string]string
	// moved maps paths here to paths there.
	moved map[string]string
}

func (m *Member) pack() (*kit, error) {
	k := &kit{files: map[string][]byte{}, folders: map[string]string{}, moved: map[string]string{}}
	settings := m.source.Settings
	settings.Process.Dir = "" // it names a folder here
	if m.Controller != nil {
		if err := m.packController(k, &settings); err != nil {
			return nil, err
		}
	} else {
		m.packWorker(k, &settings)
	}
	exported, err := settings.Export(k.take)
	k.files[m.name()+".yaml"] = exported
	return k, err
}

// take adds a file or folder that the configuration names, and returns its path on the machine.
func (k *kit) take(path string) (string, error) {
	if _, made := k.files[path]; made {
		return path, nil
	}
	if there, taken := k.moved[path]; taken {
		return there, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	there := fmt.Sprintf("files/%d-%s", len(k.moved)+1, filepath.Base(path))
	k.moved[path] = there
	if info, err := file.Stat(); err == nil && info.IsDir() {
		k.folders[there] = path
		return there, nil
	}
	if k.files[there], err = io.ReadAll(io.LimitReader(file, maxFileBytes+1)); len(k.files[there]) > maxFileBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return there, err
}

// packWorker leaves out what only an API server needs, and the clouds that none of the worker's pools can use.
func (m *Member) packWorker(k *kit, settings *config.Config) {
	pools := m.Worker.Pools
	k.arguments = []string{"worker", "--data-dir", "data", "--identity", m.identity(), "--pools", strings.Join(pools, ",")}
	settings.Auth, settings.TLS = nil, nil
	if !slices.ContainsFunc(pools, func(pool string) bool {
		return pool != config.ServicePool && !strings.HasPrefix(pool, config.RuntimePool+":")
	}) {
		settings.Clouds = nil
		dropLimitsOfLostPools(settings)
	}
}

func (m *Member) packController(k *kit, settings *config.Config) (err error) {
	const certFile, keyFile, caFile = "tls/cert.pem", "tls/key.pem", "tls/ca.pem"
	c, credentials := m.Controller, m.source.Credentials
	private := cmp.Or(m.machine.PrivateAddress, m.machine.PublicAddress)
	bind := "0.0.0.0" // a name may lead to loopback on the machine itself
	if _, err := netip.ParseAddr(private); err == nil {
		bind, settings.ConfigBinding.Advertise = private, cmp.Or(settings.ConfigBinding.Advertise, private)
	}
	at := func(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
	bind = cmp.Or(c.Bind, bind)
	k.arguments = []string{
		"serve", "--data-dir", "data", "--listen", at(bind, c.Port), "--cbs-listen", at(bind, c.BindingPort),
		"--ui-listen", at("127.0.0.1", c.UIPort), "--temporal-listen", "127.0.0.1:0",
	}

	settings.API.AllowedHosts = slices.Concat(settings.API.AllowedHosts, slices.Compact([]string{private, cmp.Or(m.machine.PublicAddress, private)}))
	names := slices.Concat(settings.API.AllowedHosts, []string{"localhost", "127.0.0.1"})
	if k.files[certFile], k.files[keyFile], k.files[caFile], err = credentials.issue(names); err != nil {
		return err
	}
	settings.TLS = &config.TLS{CertFile: certFile, KeyFile: keyFile, CAFile: caFile}

	digest, err := credentials.tokenDigest()
	auth := *cmp.Or(settings.Auth, &config.Auth{})
	tokens := map[string]config.Token{}
	maps.Copy(tokens, auth.Tokens)
	tokens["bootstrap"] = config.Token{SHA256: digest, Role: "admin"}
	auth.Tokens, settings.Auth = tokens, &auth

	settings.Clouds = withoutHost(settings.Clouds, m.machine.CloudID)
	dropLimitsOfLostPools(settings)
	return err
}

// withoutHost takes a host:port out of every byon pool, along with each template and cloud that is then empty.
// In other clouds a controller cannot see its own machine, which has the label of another installation.
func withoutHost(clouds map[string]config.Cloud, address string) map[string]config.Cloud {
	kept := map[string]config.Cloud{}
	for name, account := range clouds {
		if account.Driver == config.BYONDriver {
			templates := map[string]config.MachineTemplate{}
			for name, template := range account.Templates {
				if template.Hosts = hostsBesides(template, address); len(template.Hosts) > 0 {
					templates[name] = template
				}
			}
			account.Templates = templates
		}
		if len(account.Templates) > 0 {
			kept[name] = account
		}
	}
	return kept
}

func hostsBesides(template config.MachineTemplate, address string) (kept []config.Hosts) {
	for _, hosts := range template.Hosts {
		written := hosts.Addresses
		hosts.Addresses = nil
		for _, one := range written {
			// What cannot be expanded stays as it is written, for the driver to report.
			all, _ := byon.Expand(byon.Entry{Addresses: []string{one}, Login: cloud.Login{Port: cmp.Or(hosts.Port, template.SSH.Port)}})
			if i := slices.Index(all, address); i >= 0 {
				hosts.Addresses = append(hosts.Addresses, slices.Delete(all, i, i+1)...)
			} else {
				hosts.Addresses = append(hosts.Addresses, one)
			}
		}
		if len(hosts.Addresses) > 0 {
			kept = append(kept, hosts)
		}
	}
	return kept
}

// dropLimitsOfLostPools follows the removal of a cloud, since a configuration may limit only the pools that it has.
func dropLimitsOfLostPools(settings *config.Config) {
	known, limits := settings.Pools(), maps.Clone(settings.Workers.Pools)
	maps.DeleteFunc(limits, func(name string, _ config.Pool) bool { return !slices.Contains(known, name) })
	settings.Workers.Pools = limits
}
