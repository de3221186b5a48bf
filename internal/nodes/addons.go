package nodes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/plan"
)

func (s stages) volumes() (volumes []runtime.Volume) {
	for _, item := range s.list("volumes") {
		if plan.Deferred(item.value) {
			continue
		}
		known := len(item.findings.Problems)
		container := item.section("container")
		volume := runtime.Volume{
			HostPath:  item.section("host").get("path").absolutePath(),
			ConfigMap: item.section("config_volume").get("name").text(),
			MountPath: container.get("bind").absolutePath(),
			ReadOnly:  container.get("mode").text() == "ro",
		}
		if len(item.findings.Problems) > known {
			continue
		}
		if volume.MountPath == "" || (volume.HostPath == "") == (volume.ConfigMap == "") {
			item.mustBe("a container.bind with either a host.path or a config_volume.name")
			continue
		}
		volumes = append(volumes, volume)
	}
	return volumes
}

// absolutePath reads an absolute path with no ".." left in it, or "".
func (f field) absolutePath() string {
	written := strings.TrimSpace(f.text())
	if written == "" {
		return ""
	}
	if !path.IsAbs(written) {
		f.mustBe("an absolute path")
	}
	return path.Clean(written)
}

func (s stages) addOns() runtime.AddOns {
	logs := s.started.get("log_info")
	return runtime.AddOns{
		LogDirectory:        logs.get("log_directory").text(),
		SidecarLogDirectory: logs.get("alternate_fb_path").text(),
		ServerCertificate:   s.started.get("tls_info").get("use_tls").flag(),
		ExternalCertificate: externalCertificate(s.started.section("external_cert")),
		MSB:                 msbRegistration(s.started.section("msb_registration")),
	}
}

func externalCertificate(f field) *runtime.ExternalCertificate {
	if !f.get("use_external_tls").flag() {
		return nil
	}
	parameters := f.section("external_certificate_parameters")
	certificate := &runtime.ExternalCertificate{
		Directory:  f.get("external_cert_directory").requiredText(),
		Authority:  f.get("ca_name").requiredText(),
		Type:       strings.ToUpper(cmp.Or(f.get("cert_type").text(), "P12")),
		CommonName: parameters.get("common_name").requiredText(),
		SANs:       strings.FieldsFunc(parameters.get("sans").text(), func(r rune) bool { return r == ',' || r == ' ' }),
	}
	if !slices.Contains([]string{"P12", "JKS", "PEM"}, certificate.Type) {
		f.get("cert_type").mustBe("P12, JKS or PEM")
	}
	return certificate
}

func msbRegistration(f field) *runtime.MSBRegistration {
	port := f.get("port").text()
	if port == "" {
		return nil
	}
	return &runtime.MSBRegistration{
		Port:    port,
		Version: cmp.Or(f.get("version").text(), "v1"),
		URLPath: cmp.Or(f.get("url_path").text(), "/v1"),
		TLS:     f.get("uses_ssl").flag(),
	}
}
