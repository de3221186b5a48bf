package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/internal/text"
)

const maxFileBytes = 1 << 20

// Load reads a configuration file over the defaults. Its error has a line for each problem.
func Load(path string) (Config, error) {
	data, err := read(path)
	if err != nil {
		return Config{}, err
	}
	var document yaml.Node
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	if err != nil {
		return Config{}, err
	}
	if err := loader.Load(&document); errors.Is(err, io.EOF) {
		return Default(), nil
	} else if err != nil {
		return Config{}, syntaxError(path, err)
	}
	if err := loader.Load(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return Config{}, fmt.Errorf("%s: there is more than one YAML document; remove the --- between them", path)
	}

	c := Default()
	if problems := checkShape(path, &document); len(problems) > 0 {
		return Config{}, errors.Join(problems...)
	}
	if err := document.Decode(&c); err != nil {
		return Config{}, syntaxError(path, err)
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Config{}, err
	}
	c.anchorPaths(folder)
	var problems []error
	for _, problem := range c.validate() {
		problems = append(problems, fmt.Errorf("%s: %s", path, problem))
	}
	return c, errors.Join(problems...)
}

// pastedSpace matches no-break spaces where YAML needs plain ones: in the
// indentation, after a dash, a colon or a comma, and at the end of a line.
var pastedSpace = regexp.MustCompile(`(?m)(^[ \x{a0}\x{202f}-]+|[:,][ \x{a0}\x{202f}]+|[ \x{a0}\x{202f}]+(#|\r?$))`)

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
	if data, err = text.UTF8(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	plain := strings.NewReplacer("\u00a0", " ", "\u202f", " ")
	return []byte(pastedSpace.ReplaceAllStringFunc(string(data), plain.Replace)), nil
}

func syntaxError(path string, err error) error {
	if located, ok := errors.AsType[*yaml.LoadError](err); ok {
		return fmt.Errorf("%s:%d:%d: %s", path, located.Mark.Line, located.Mark.Column, located.Message)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// anchorPaths makes relative paths count from the configuration file's folder.
func (c *Config) anchorPaths(folder string) {
	paths := []*string{&c.ConfigBinding.CertFile, &c.ConfigBinding.KeyFile, &c.ConfigBinding.CAFile}
	if c.Inventory != nil {
		paths = append(paths, &c.Inventory.CAFile)
	}
	if c.Policy.Engine != nil {
		paths = append(paths, &c.Policy.Engine.CAFile)
	}
	if c.Consul != nil {
		paths = append(paths, &c.Consul.CAFile)
	}
	if c.Kubernetes != nil {
		paths = append(paths, &c.Kubernetes.Kubeconfig)
	}
	for _, program := range c.Process.Images {
		// A bare name is looked up on PATH.
		if len(program.Command) > 0 && strings.ContainsRune(program.Command[0], filepath.Separator) {
			paths = append(paths, &program.Command[0])
		}
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(folder, *path)
		}
	}
}
