package activities

import (
	"context"

	"github.com/loopwright/loopwright/internal/plan"
)

func dmaapDomain() domain { return domain{} }

// dmaapEntries returns the content of the component's dmaap key: connection details by topic or feed node.
func (s *step) dmaapEntries(context.Context, plan.Node) (map[string]any, error) { return nil, nil }
