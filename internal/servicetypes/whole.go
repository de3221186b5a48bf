package servicetypes

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint"
)

// whole is a template together with what it imported from the catalogue.
type whole struct {
	Template string `json:"template"`
	Imports  []part `json:"imports"`
}

type part struct {
	Name     string `json:"name"`
	Version  int64  `json:"version"`
	Template string `json:"template"`
}

// Whole returns a source that outlasts changes to the catalogue. That is the
// template itself if it imported nothing from there, and otherwise a JSON object with both.
func (i *Imports) Whole(template string) (string, error) {
	w := whole{Template: template}
	for _, wanted := range i.asked {
		found := i.answers[wanted]
		if p := (part{found.TypeName, found.Version, found.Template}); found != (imported{}) && !slices.Contains(w.Imports, p) {
			w.Imports = append(w.Imports, p)
		}
	}
	if len(w.Imports) == 0 {
		return template, nil
	}
	encoded, err := json.Marshal(w)
	return string(encoded), err
}

// Reopen reads what Whole returned. The source asks the catalogue for nothing.
func Reopen(file, stored string) blueprint.Source {
	var w whole
	if json.Unmarshal([]byte(stored), &w) != nil || w.Template == "" {
		w = whole{Template: stored}
	}
	return blueprint.Source{File: file, Content: []byte(w.Template), Catalog: w.find}
}

func (w whole) find(name string, version int64) ([]byte, error) {
	var best *part
	for _, p := range w.Imports {
		if p.Name == name && (version == 0 || p.Version == version || p.Version == anyVersion) && (best == nil || p.Version > best.Version) {
			best = &p
		}
	}
	if best == nil {
		return nil, fmt.Errorf("service type %s: %w", name, fs.ErrNotExist)
	}
	return []byte(best.Template), nil
}
