package kubernetes

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	defaultCertDirectory = "/opt/dcae/cacert"
	caFileName           = "cacert.pem"
	// caFileBeside is the CA's name in a directory where an add-on may write a cacert.pem of its own.
	caFileBeside = "config-binding-ca.pem"

	caVolume  = "cacert"
	tlsVolume = "tls-info"
)

// layout is all that surrounds the component's container in its pod.
type layout struct {
	volumes []corev1.Volume
	// mounts are those of the component's container, and caFile is where that sees config binding's CA.
	mounts []corev1.VolumeMount
	caFile string

	inits, sidecars []corev1.Container
	needs           []need
}

// need is a key of a ConfigMap or Secret that the site must provide.
type need struct {
	secret             bool
	name, key, setting string
}

// layout takes any component, so that Check can use it.
func (s site) layout(c runtime.Component) layout {
	var l layout
	for _, volume := range c.Volumes {
		l.addVolume(volume)
	}
	if s.shipsLogs(c) {
		l.addLogSidecar(*s.addOns.LogSidecar, c)
	}
	s.addCertificates(&l, c)
	return l
}

func (s site) shipsLogs(c runtime.Component) bool {
	return s.addOns.LogSidecar != nil && c.AddOns.LogDirectory != ""
}

func (l *layout) add(name string, source corev1.VolumeSource) (volume string) {
	l.volumes = append(l.volumes, corev1.Volume{Name: name, VolumeSource: source})
	return name
}

func (l *layout) addVolume(v runtime.Volume) {
	source := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: v.HostPath}}
	if v.ConfigMap != "" {
		source = fromConfigMap(v.ConfigMap)
		source.ConfigMap.Optional = new(true)
	}
	mounted := mount(l.add("volume-"+digest(path.Clean(v.MountPath)), source), v.MountPath)
	mounted.ReadOnly = v.ReadOnly
	l.mounts = append(l.mounts, mounted)
}

// addLogSidecar shares the blueprint's own volume if that is mounted at the log directory.
func (l *layout) addLogSidecar(sidecar LogSidecar, c runtime.Component) {
	logs := mount("component-log", c.AddOns.LogDirectory)
	if i := slices.IndexFunc(l.mounts, func(m corev1.VolumeMount) bool { return m.MountPath == logs.MountPath }); i >= 0 {
		logs = l.mounts[i]
	} else {
		l.add(logs.Name, emptyDir())
		l.mounts = append(l.mounts, logs)
	}
	logs.MountPath = path.Clean(cmp.Or(c.AddOns.SidecarLogDirectory, path.Join(sidecar.LogPath, c.Name)))
	data := mount(l.add("filebeat-data", emptyDir()), sidecar.DataPath)
	config := mountPart(l.add("filebeat-conf", fromConfigMap(sidecar.ConfigMap)), sidecar.ConfigKey, sidecar.ConfigPath)

	l.sidecars = append(l.sidecars, addedContainer(c, "filebeat", sidecar.Image, nil, logs, data, config))
	l.needs = append(l.needs, need{name: sidecar.ConfigMap, key: sidecar.ConfigKey, setting: "log_sidecar"})
}

func (s site) certDirectory(c runtime.Component) string {
	if s.addOns.TLSInit != nil {
		return path.Clean(cmp.Or(c.CertDirectory, s.addOns.TLSInit.CertDirectory))
	}
	return path.Clean(cmp.Or(c.CertDirectory, defaultCertDirectory))
}

// writesCertificates reports whether an init container fills the certificate directory.
func (s site) writesCertificates(c runtime.Component) bool {
	return s.addOns.TLSInit != nil || s.addOns.CertService != nil && c.AddOns.ExternalCertificate != nil
}

func (s site) addCertificates(l *layout, c runtime.Component) {
	directory := s.certDirectory(c)
	if s.writesCertificates(c) {
		l.mounts = append(l.mounts, mount(l.add(tlsVolume, emptyDir()), directory))
	}
	if tls := s.addOns.TLSInit; tls != nil {
		env := map[string]string{"TLS_SERVER": strconv.FormatBool(c.AddOns.ServerCertificate)}
		l.inits = append(l.inits, addedContainer(c, "init-tls", tls.Image, env, mount(tlsVolume, tls.OutputPath)))
	}
	if c.AddOns.ExternalCertificate != nil {
		s.addExternalCertificate(l, c)
	}
	if s.caPEM == "" {
		return
	}
	ca := mount(l.add(caVolume, fromConfigMap(namesOf(c).caCertificate)), directory)
	l.caFile = path.Join(directory, caFileName)
	if s.writesCertificates(c) {
		l.caFile = path.Join(directory, caFileBeside)
		ca = mountPart(caVolume, caFileName, l.caFile)
	}
	ca.ReadOnly = true
	l.mounts = append(l.mounts, ca)
}

// addedContainer gives way if the component's container has the same name.
func addedContainer(c runtime.Component, name, image string, env map[string]string, mounts ...corev1.VolumeMount) corev1.Container {
	if name == namesOf(c).service {
		name += "-add-on"
	}
	return corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent,
		Env: append(variables(env), podIP()), VolumeMounts: mounts,
	}
}

func mount(volume, at string) corev1.VolumeMount {
	return mountPart(volume, "", at)
}

func mountPart(volume, part, at string) corev1.VolumeMount {
	return corev1.VolumeMount{Name: volume, SubPath: part, MountPath: path.Clean(at)}
}

func emptyDir() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

func fromConfigMap(name string) corev1.VolumeSource {
	return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}
}
