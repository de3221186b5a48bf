package cloudimport

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
)

func (c *converter) convertBYON(templates []*template, custom *section) {
	cleaned := c.cleanPaths(custom)
	for _, t := range templates {
		t.out.CleanPaths = append(c.cleanPaths(t.custom), cleaned...)
		nodes := t.custom.take("nodesList")
		for _, node := range itemsOf(nodes) {
			t.convertNode(c.open(node))
		}
		if len(t.out.Hosts) == 0 {
			t.out.Hosts = []config.Hosts{{Addresses: []string{""}}}
			c.required(&t.out.Hosts[0].Addresses[0], nodes.Line, "host_address")
			t.requireLogin(&t.out.SSH.Login, config.Login{}, t.line)
		}
	}
}

func (t *template) convertNode(node *section) {
	var hosts config.Hosts
	for address := range strings.SplitSeq(t.text(node.take("host-list", "ip")), ",") {
		if address = strings.TrimSpace(address); address != "" {
			hosts.Addresses = append(hosts.Addresses, address)
		}
	}
	if span := node.take("host-range", "CIDR"); len(hosts.Addresses) > 0 && !blank(span.Value) {
		t.warn(span.Line, "host-range is left out: host-list wins, as in Cloudify")
	} else if addresses := strings.TrimSpace(t.text(span)); addresses != "" {
		hosts.Addresses = []string{addresses}
		if prefix, err := netip.ParsePrefix(addresses); err == nil && prefix.Bits() < 31 {
			t.warn(span.Line, "Cloudify counts the first and last address of %s as hosts, and byon does not; write a range if they are", addresses)
		}
	}
	hosts.Addresses = slices.DeleteFunc(hosts.Addresses, func(address string) bool {
		_, err := byon.Expand(byon.Entry{Addresses: []string{address}})
		if unusable := err != nil && !strings.Contains(address, "${"); !unusable {
			return false
		}
		t.warn(node.line, "a host is left out: %v", err)
		return true
	})
	if len(hosts.Addresses) == 0 {
		if len(node.takeAll()) > 0 {
			t.warn(node.line, "this node is left out: it has no host-list or host-range")
		}
		return
	}
	hosts.Login = t.login(node.take("username"), node.take("credential"), node.take("keyFile"))
	t.requireLogin(&hosts.Login, t.out.SSH.Login, node.line)
	t.out.Hosts = append(t.out.Hosts, hosts)
}

func (c *converter) cleanPaths(custom *section) (paths []string) {
	items := custom.take("itemsToClean")
	if !c.flag(custom.take("cleanGsFilesOnShutdown"), false) {
		if !blank(items.Value) {
			c.warn(items.Line, "itemsToClean is left out: cleanGsFilesOnShutdown is not set")
		}
		return nil
	}
	for _, item := range itemsOf(items) {
		if cleaned := c.cleanPath(item); cleaned != "" {
			paths = append(paths, escaped(cleaned))
		}
	}
	return paths
}

func (c *converter) cleanPath(item groovy.Field) string {
	cleaned := c.literal(item)
	if cleaned != "" && strings.Trim(path.Clean(strings.ReplaceAll(cleaned, `\`, "/")), "./~") == "" {
		c.misfit(item, "a file or folder, and not the root or the home")
		return ""
	}
	return cleaned
}
