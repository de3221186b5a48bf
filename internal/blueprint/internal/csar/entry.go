package csar

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	metaPath  = "TOSCA-Metadata/TOSCA.meta"
	maxOthers = 100
)

// findEntry sets Entry and Others, looking into a folder that wraps the whole package if need be.
func (p *Package) findEntry() error {
	top, err := p.list(".")
	if err != nil {
		return err
	}
	if len(top) == 1 && top[0].IsDir() && !strings.EqualFold(top[0].Name(), path.Dir(metaPath)) {
		p.root = top[0].Name()
		if top, err = p.list("."); err != nil {
			return err
		}
	}
	// TOSCA 2.0 allows the file at the root.
	for _, place := range []string{metaPath, path.Base(metaPath)} {
		if name, found := p.locate(place); found {
			return p.followMeta(name, top)
		}
	}
	return p.takeOnlyYAML(top, "the package has no "+metaPath)
}

func (p *Package) followMeta(name string, top []fs.DirEntry) error {
	content, err := p.Read(name)
	if err != nil {
		return err
	}
	meta := parseMeta(content)
	others := meta.others()
	if len(others) > maxOthers {
		return fmt.Errorf("%s lists more than the limit of %d Other-Definitions", name, maxOthers)
	}
	for _, written := range others {
		if other, found := p.definitions("Other-Definitions", written); found {
			p.Others = append(p.Others, other)
		} else {
			p.warnf("Other-Definitions names %.200q, which is not in the package", written)
		}
	}
	spellings := meta.entry()
	if len(spellings) == 0 {
		if err := p.takeOnlyYAML(top, name+" gives no Entry-Definitions"); err != nil {
			return err
		}
		p.warnf("%s gives no Entry-Definitions, so %q is used", name, p.Entry)
		return nil
	}
	for _, written := range spellings {
		if entry, found := p.definitions("Entry-Definitions", written); found {
			p.Entry = entry
			return nil
		}
	}
	return fmt.Errorf("%s: Entry-Definitions names %.200q, which is not in the package; give the path from the package's root", name, spellings[0])
}

func (p *Package) takeOnlyYAML(top []fs.DirEntry, lack string) error {
	var names []string
	for _, entry := range top {
		if extension := strings.ToLower(path.Ext(entry.Name())); !entry.IsDir() && (extension == ".yaml" || extension == ".yml") {
			names = append(names, entry.Name())
		}
	}
	const remedy = "name the main file in " + metaPath + ", as in \"Entry-Definitions: Definitions/main.yaml\""
	switch len(names) {
	case 0:
		return fmt.Errorf("%s, and there is no YAML file at its root; %s", lack, remedy)
	case 1:
		p.Entry = names[0]
		return nil
	}
	return fmt.Errorf("%s, and there are %d YAML files at its root, such as %q and %q; %s", lack, len(names), names[0], names[1], remedy)
}

// definitions finds the file that a key of TOSCA.meta names.
func (p *Package) definitions(key, written string) (name string, found bool) {
	wanted, ok := Resolve("", written)
	if !ok {
		return "", false
	}
	if name, found = p.locate(wanted); found && name != wanted {
		p.warnf("%s names %q, but the file is spelt %q", key, wanted, name)
	}
	return name, found
}

// locate finds a file as Windows and macOS would, where letter case does not
// matter. The exact spelling wins, and a choice between others is not made.
func (p *Package) locate(wanted string) (name string, found bool) {
	name = "."
	for segment := range strings.SplitSeq(wanted, "/") {
		if _, err := p.stat(path.Join(name, segment)); errors.Is(err, fs.ErrNotExist) {
			entries, _ := p.list(name) // What cannot be listed offers no other spelling.
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.EqualFold(e.Name(), segment) })
			if len(entries) != 1 {
				return "", false
			}
			segment = entries[0].Name()
		}
		name = path.Join(name, segment)
	}
	return name, true
}

// list returns what a folder holds, less what file managers and version control leave there.
func (p *Package) list(folder string) ([]fs.DirEntry, error) {
	if info, err := p.stat(folder); err == nil && !info.IsDir() {
		return nil, nil
	}
	entries, err := fs.ReadDir(p.files, path.Join(p.root, folder))
	if err != nil {
		return nil, fmt.Errorf("cannot list the package's files: %w", cause(err))
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), ".") || slices.Contains([]string{"__MACOSX", "Thumbs.db", "desktop.ini"}, e.Name())
	}), nil
}

func (p *Package) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
