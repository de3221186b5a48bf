package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

// checkUploads keeps credentials out of the folders that are copied to machines.
func (p *problems) checkUploads(c *Config) {
	private := map[string]string{"secrets.key_file": c.Secrets.KeyFile, "config_binding.key_file": c.ConfigBinding.KeyFile}
	uploads := map[string]string{}
	for name, cloud := range c.Clouds {
		key := "clouds." + name
		private[key+".overrides_file"], private[key+".properties_file"] = cloud.OverridesFile, cloud.PropertiesFile
		for name, template := range cloud.Templates {
			key := key + ".templates." + name
			uploads[key+".upload"], private[key+".ssh.key_file"] = template.Upload, template.SSH.KeyFile
			for i, hosts := range template.Hosts {
				private[fmt.Sprintf("%s.hosts[%d].key_file", key, i)] = hosts.KeyFile
			}
		}
	}
	uploads, private = firstKeys(uploads), firstKeys(private)
	files := slices.Sorted(maps.Keys(private))
	for _, folder := range slices.Sorted(maps.Keys(uploads)) {
		for _, file := range files {
			p.unless(!Within(folder, file), "%s would copy the file of %s to every machine: move that file out of the folder", uploads[folder], private[file])
		}
	}
}

// firstKeys maps each path to the first of the keys that name it.
func firstKeys(paths map[string]string) map[string]string {
	keys := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		if path := paths[key]; path != "" && keys[path] == "" {
			keys[path] = key
		}
	}
	return keys
}

// Within says whether a file lies in or below a folder, by its name or once links are followed. Both paths are absolute.
func Within(folder, file string) bool {
	below := func(folder, file string) bool {
		relative, err := filepath.Rel(folder, file)
		return err == nil && filepath.IsLocal(relative)
	}
	return below(folder, file) || below(followed(folder), followed(file)) || below(followed(folder), followed(filepath.Dir(file)))
}

func followed(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
