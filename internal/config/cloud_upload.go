package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// checkUploads keeps credentials out of the folders that are copied to machines.
func (p *problems) checkUploads(c *Config, configFile string) {
	uploads, private := map[string]string{}, map[string]string{"the configuration": configFile}
	eachText(reflect.ValueOf(*c), "", func(key, path string) {
		switch key[strings.LastIndexByte(key, '.')+1:] {
		case "upload":
			uploads[key] = path
		case "key_file", "overrides_file", "properties_file", "kubeconfig":
			private[key] = path
		}
	})
	uploads, private = firstKeys(uploads), firstKeys(private)
	files := slices.Sorted(maps.Keys(private))
	for _, folder := range slices.Sorted(maps.Keys(uploads)) {
		for _, file := range files {
			p.unless(!Within(folder, file), "%s would copy the file of %s to every machine: move that file out of the folder", uploads[folder], private[file])
		}
	}
}

// eachText visits every key of a section that holds text.
func eachText(value reflect.Value, key string, visit func(key, text string)) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			eachText(value.Index(i), fmt.Sprintf("%s[%d]", key, i), visit)
		}
	case reflect.Map:
		for name, member := range value.Seq2() {
			eachText(member, key+"."+name.String(), visit)
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			inner := key
			if !field.Anonymous {
				inner = strings.TrimPrefix(key+"."+field.Tag.Get("yaml"), ".")
			}
			if member.Kind() == reflect.String {
				visit(inner, member.String())
			}
			eachText(member, inner, visit)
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
