package apiserver

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"go.yaml.in/yaml/v4"
)

var (
	//go:embed openapi.yaml
	ownDescription []byte
	//go:embed routes.html
	routesPage string
)

// document is as much of an OpenAPI description as merging needs.
type document struct {
	OpenAPI    string                    `json:"openapi" yaml:"openapi"`
	Info       any                       `json:"info" yaml:"info"`
	Paths      map[string]map[string]any `json:"paths" yaml:"paths"`
	Components map[string]map[string]any `json:"components" yaml:"components"`
}

// describe serves the APIs' descriptions as one.
func describe(router gin.IRouter, parts [][]byte, gated bool) error {
	var whole document
	if err := yaml.Unmarshal(ownDescription, &whole); err != nil {
		return err
	}
	for _, source := range parts {
		var part document
		if err := yaml.Unmarshal(source, &part); err != nil {
			return err
		}
		if err := errors.Join(mergeInto(whole.Paths, part.Paths), mergeInto(whole.Components, part.Components)); err != nil {
			return err
		}
	}
	describeAccess(whole, gated)
	asJSON, jsonErr := json.Marshal(whole)
	asYAML, yamlErr := yaml.Marshal(whole)
	page, pageErr := listRoutes(whole)
	serve := func(path, mediaType string, content []byte) {
		router.GET(path, func(c *gin.Context) { c.Data(http.StatusOK, mediaType, content) })
	}
	serve("/openapi.json", gin.MIMEJSON, asJSON)
	serve("/swagger.json", gin.MIMEJSON, asJSON)
	serve("/swagger.yaml", gin.MIMEYAML2, asYAML)
	serve("/swagger-ui", "text/html; charset=utf-8", page)
	return errors.Join(jsonErr, yamlErr, pageErr)
}

func mergeInto(whole, part map[string]map[string]any) error {
	for group, members := range part {
		if whole[group] == nil {
			whole[group] = map[string]any{}
		}
		for name, member := range members {
			if _, taken := whole[group][name]; taken {
				return fmt.Errorf("two OpenAPI descriptions define %s of %s", name, group)
			}
			whole[group][name] = member
		}
	}
	return nil
}

func listRoutes(whole document) ([]byte, error) {
	type route struct{ Method, Path, Summary any }
	byTag := map[string][]route{}
	for _, path := range slices.Sorted(maps.Keys(whole.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(whole.Paths[path])) {
			operation, _ := whole.Paths[path][method].(map[string]any)
			if tags, _ := operation["tags"].([]any); len(tags) > 0 {
				tag := fmt.Sprint(tags[0])
				byTag[tag] = append(byTag[tag], route{strings.ToUpper(method), path, operation["summary"]})
			}
		}
	}
	layout, err := template.New("routes").Parse(routesPage)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = layout.Execute(&page, byTag)
	return page.Bytes(), err
}
