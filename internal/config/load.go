package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"

	"github.com/loopwright/loopwright/internal/yamlfile"
)

const maxFileBytes = 1 << 20

// Load reads a configuration file over the defaults. Its error has a line for each problem.
func Load(path string) (Config, error) {
	data, err := read(path)
	if err != nil {
		return Config{}, err
	}
	return Parse(path, data)
}

// Parse is Load for a file that has been read. Its relative paths count from the folder of path.
func Parse(path string, data []byte) (Config, error) {
	c := Default()
	root, syntax := yamlfile.Read(data)
	if syntax != nil {
		return Config{}, fmt.Errorf("%s:%w", path, syntax)
	} else if root == nil {
		return c, nil
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Config{}, err
	}
	root, problems := fillVariables(path, folder, root)
	if len(problems) > 0 {
		return Config{}, errors.Join(problems...)
	}
	problems = checkShape(path, root)
	if err := root.Decode(&c); err != nil && len(problems) == 0 {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	} else if err != nil {
		return Config{}, errors.Join(problems...)
	}
	completeClouds(c.Clouds)
	anchorPaths(reflect.ValueOf(&c).Elem(), folder)
	c.Process.anchorPrograms(folder)
	for _, problem := range c.validate(filepath.Join(folder, filepath.Base(path))) {
		problems = append(problems, fmt.Errorf("%s: %s", path, problem))
	}
	return c, errors.Join(problems...)
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return data, nil
}
