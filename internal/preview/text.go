package preview

import (
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/text"
)

const maxLineRunes = 1000

// Text shows a valid plan to a person, without its warnings.
func (p Plan) Text() string {
	var out page
	out.linef(0, "Install order")
	for i, node := range p.Nodes {
		out.node(i+1, node)
	}
	if p.AllottedResources != nil {
		out.WriteByte('\n')
		out.allotments(p.AllottedResources, p.Homing)
	}
	if len(p.Secrets) > 0 {
		out.WriteByte('\n')
		out.linef(0, "Secrets that must exist: %s", strings.Join(p.Secrets, ", "))
	}
	for _, node := range p.Nodes {
		for _, component := range node.Components {
			out.component(node.Name, component)
		}
	}
	out.WriteByte('\n')
	out.linef(0, "%s", p.Note)
	return out.String()
}

type page struct{ strings.Builder }

func (p *page) linef(indent int, format string, args ...any) {
	fmt.Fprintf(p, "%*s%s\n", indent, "", text.OneLine(fmt.Sprintf(format, args...), maxLineRunes))
}

func (p *page) node(place int, node Node) {
	facts := []string{node.Type}
	if node.Instances != 1 {
		facts = append(facts, fmt.Sprintf("%d instances", node.Instances))
	}
	if len(node.DependsOn) > 0 {
		facts = append(facts, "after "+strings.Join(node.DependsOn, ", "))
	}
	p.linef(2, "%d. %s (%s)", place, node.Name, strings.Join(facts, "; "))
	for _, step := range node.Steps {
		p.linef(5, "- %s", step)
	}
	if node.Uncreatable != "" {
		p.linef(5, "Cannot be created: %s", node.Uncreatable)
	}
	if node.Provides != nil {
		for _, offer := range node.Provides.Offers {
			p.linef(5, "Offers %s", describeOffer(offer))
		}
	}
}

func (p *page) component(node string, c activities.ComponentPreview) {
	p.WriteByte('\n')
	p.linef(0, "Component %s of node %s", c.Name, node)
	if c.RunsOn != "" {
		p.linef(2, "Runs on %s", c.RunsOn)
	}
	if c.Configuration != nil {
		p.linef(2, "Configuration")
		p.document(c.Configuration)
	}
	if len(c.Objects) > 0 {
		p.linef(2, "Objects")
	}
	for _, object := range c.Objects {
		p.linef(4, "---")
		p.document(object)
	}
}

// document writes YAML as kubectl does, or JSON for the few characters that its converter refuses.
func (p *page) document(value any) {
	encoded, err := yaml.Marshal(value)
	if err != nil {
		encoded, _ = json.MarshalIndent(value, "", "  ") // a plan holds only what JSON can
	}
	for line := range strings.Lines(string(encoded)) {
		p.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
}
