// Package cloudimport turns a Cloudify 2 cloud file into the clouds section of a
// configuration. Whatever it reads either reaches the output or earns a warning.
package cloudimport

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
	"github.com/loopwright/loopwright/internal/text"
)

// Files names what to read. Without Properties, NAME.properties beside NAME.groovy serves if it exists.
type Files struct{ Cloud, Properties, Overrides string }

// Warning is something that was left out or changed, or that needs a look.
type Warning struct {
	Line    int
	Message string
}

// Import returns YAML that config.Load accepts wherever it is saved on this machine.
// A fault in one of the files is a *groovy.Error.
func Import(files Files) ([]byte, []Warning, error) {
	statements, err := groovy.Read(files.Cloud)
	if err != nil {
		return nil, nil, err
	}
	if files.Properties == "" {
		files.Properties = propertiesBeside(files.Cloud)
	}
	c, err := newConverter(files)
	if err != nil {
		return nil, nil, err
	}
	output, err := c.convertFile(statements, filepath.Base(files.Cloud))
	if fault, ok := errors.AsType[*groovy.Error](err); ok {
		fault.File = files.Cloud
	}
	slices.SortFunc(c.warnings, func(a, b Warning) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Message, b.Message)) })
	return output, slices.Compact(c.warnings), err
}

func propertiesBeside(cloud string) string {
	path := strings.TrimSuffix(cloud, filepath.Ext(cloud)) + ".properties"
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}

// converter holds one cloud while it is put together. Its text is in the notation of config.Text.
type converter struct {
	cloud      config.Cloud
	properties map[string]groovy.Value
	// folder is that of the cloud file, and private lists the files that no machine may be sent.
	folder  string
	private []string
	// unfit says of each folder that was searched why it may not be uploaded.
	unfit map[string]error
	// opened lists every section, so that what was not taken from one is reported.
	opened   []*section
	warnings []Warning
}

func newConverter(files Files) (*converter, error) {
	cloud, err := filepath.Abs(files.Cloud)
	if err != nil {
		return nil, err
	}
	c := &converter{folder: filepath.Dir(cloud), private: []string{cloud}, unfit: map[string]error{}, properties: map[string]groovy.Value{}}
	for _, path := range []string{files.Properties, files.Overrides} {
		if path == "" {
			continue
		}
		properties, err := groovy.ReadProperties(path)
		if err != nil {
			return nil, err
		}
		maps.Copy(c.properties, properties)
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		c.private = append(c.private, path)
	}
	return c, nil
}

func (c *converter) warn(line int, format string, args ...any) {
	c.warnings = append(c.warnings, Warning{line, text.OneLine(fmt.Sprintf(format, args...), 1000)})
}

func (c *converter) convertFile(statements []groovy.Field, fileName string) ([]byte, error) {
	at := slices.IndexFunc(statements, func(f groovy.Field) bool { return strings.HasPrefix(f.Name, "cloud") && f.Value.Kind == groovy.Block })
	if at < 0 {
		return nil, &groovy.Error{Line: 1, Message: "there is no cloud { } block; name a Cloudify *-cloud.groovy file"}
	}
	filled, err := groovy.Fill(groovy.Value{Kind: groovy.Block, Line: 1, Fields: statements}, c.properties)
	if err != nil {
		return nil, err
	}
	root := c.open(groovy.Field{Line: 1, Value: filled}).child(statements[at].Name)
	if root.name != "cloud" {
		c.warn(root.line, "the root %s is an older layout, and is read as cloud", root.name)
	}
	name := c.name(root.take("name"), strings.TrimSuffix(strings.TrimSuffix(fileName, ".groovy"), "-cloud"))
	if err := c.convertCloud(root); err != nil {
		return nil, err
	}
	c.reportLeftovers()
	return marshal(name, c.cloud)
}
