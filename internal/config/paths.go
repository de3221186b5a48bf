package config

import (
	"path/filepath"
	"reflect"
	"strings"
)

// anchorPaths makes the relative path in every key that names a file count from
// the configuration's folder. Such a key is kubeconfig, upload or dir, or ends in _file.
func anchorPaths(value reflect.Value, folder string) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			anchorPaths(value.Elem(), folder)
		}
	case reflect.Slice:
		for i := range value.Len() {
			anchorPaths(value.Index(i), folder)
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			member := reflect.New(value.Type().Elem()).Elem()
			member.Set(value.MapIndex(key))
			anchorPaths(member, folder)
			value.SetMapIndex(key, member)
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			if key := field.Tag.Get("yaml"); key == "kubeconfig" || key == "upload" || key == "dir" || strings.HasSuffix(key, "_file") {
				member.SetString(anchored(member.String(), folder))
			} else {
				anchorPaths(member, folder)
			}
		}
	}
}

func anchored(path, folder string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
