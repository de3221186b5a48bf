package kubernetes

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	maxVolumes = 1000
	// maxCommonName is X.509's limit.
	maxCommonName = 64
)

// mounts checks the blueprint's volumes, and the directories of those add-ons that apply.
func (f *findings) mounts(s site, c runtime.Component) {
	if len(c.Volumes) > maxVolumes {
		f.addf("there are %d volumes; the limit is %d", len(c.Volumes), maxVolumes)
		return
	}
	for _, volume := range c.Volumes {
		f.volume(volume)
	}
	if s.caPEM != "" || s.writesCertificates(c) {
		f.directory("certificate directory", s.certDirectory(c))
	}
	if s.shipsLogs(c) {
		f.directory("log_directory", c.AddOns.LogDirectory)
		if c.AddOns.SidecarLogDirectory != "" {
			f.directory("alternate_fb_path", c.AddOns.SidecarLogDirectory)
		}
	}
	l := s.layout(c)
	f.distinct("the component", l.mounts)
	for _, added := range slices.Concat(l.inits, l.sidecars) {
		f.distinct("container "+added.Name, added.VolumeMounts)
	}
}

func (f *findings) volume(v runtime.Volume) {
	f.directory("mount path", v.MountPath)
	switch {
	case (v.HostPath == "") == (v.ConfigMap == ""):
		f.addf("the volume at %q needs either a host path or a ConfigMap", v.MountPath)
	case v.ConfigMap != "" && len(validation.IsDNS1123Subdomain(v.ConfigMap)) > 0:
		f.addf("config_volume %q is not the name of a ConfigMap; use lower-case letters, digits, '-' and '.'", v.ConfigMap)
	case v.HostPath != "" && (!path.IsAbs(v.HostPath) || slices.Contains(strings.Split(v.HostPath, "/"), "..")):
		f.addf("host path %q must be absolute, with no '..' in it", v.HostPath)
	}
}

func (f *findings) directory(what, directory string) {
	if !path.IsAbs(directory) || path.Clean(directory) == "/" {
		f.addf("%s %q must be an absolute path other than /", what, directory)
	}
}

func (f *findings) distinct(container string, mounts []corev1.VolumeMount) {
	count := map[string]int{}
	for _, m := range mounts {
		if count[m.MountPath]++; count[m.MountPath] == 2 {
			f.addf("%q is mounted twice in %s; give each volume, log directory and certificate directory its own path", m.MountPath, container)
		}
	}
}

func (f *findings) externalCertificate(s site, c runtime.Component) {
	wanted := c.AddOns.ExternalCertificate
	if wanted == nil {
		return
	}
	if s.addOns.CertService == nil && s.addOns.CertManager == nil {
		f.addf("use_external_tls needs a source of certificates: configure %sexternal_cert, or turn it off", addOnSettings)
	}
	// It is empty at first if it comes from a run-time function.
	if wanted.Directory != "" {
		f.directory("external_cert_directory", wanted.Directory)
	}
	if len(wanted.CommonName) > maxCommonName {
		f.addf("the external certificate's common_name is over %d bytes; shorten it, and list the full name under sans", maxCommonName)
	}
	if s.addOns.PostProcessorImage != "" && strings.Contains(s.certDirectory(c), ":") {
		f.addf("certificate directory %q must have no colon, which the post-processor reads as a separator", s.certDirectory(c))
	}
}
