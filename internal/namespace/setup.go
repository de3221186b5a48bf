package namespace

import (
	"context"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Retention is how long the Web UI shows a finished workflow, in a namespace that we create. Status URLs do not depend on it.
const Retention = 30 * 24 * time.Hour

func (l *Link) setUp(ctx context.Context) error {
	if err := briefly(ctx, l.ensureNamespace); err != nil {
		return err
	}
	// A namespace is checked before the store is taken for it, and marked only after that, so a refusal leaves no claim behind.
	if err := briefly(ctx, l.checkOwner); err != nil {
		return err
	}
	if err := l.takeStore(ctx); err != nil {
		return err
	}
	if err := briefly(ctx, l.markOwner); err != nil {
		return err
	}
	return briefly(ctx, l.ensureAttribute)
}

func briefly(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return step(ctx)
}

func (l *Link) describe(ctx context.Context) (id string, err error) {
	described, err := l.direct.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: l.name})
	return described.GetNamespaceInfo().GetId(), err
}

func (l *Link) ensureNamespace(ctx context.Context) (err error) {
	if l.id, err = l.describe(ctx); !is[*serviceerror.NamespaceNotFound](err) {
		return explain(err, "read the namespace "+l.name, "check temporal.namespace, and that temporal.api_key or the client certificate may use it")
	}
	_, err = l.direct.WorkflowService().RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace: l.name, Description: "Loopwright", WorkflowExecutionRetentionPeriod: durationpb.New(Retention),
	})
	if err == nil {
		l.log.Info("created the Temporal namespace", "namespace", l.name)
	}
	if err == nil || is[*serviceerror.NamespaceAlreadyExists](err) {
		l.id, err = l.describe(ctx)
	}
	return explain(err, "create the missing namespace "+l.name,
		"have an administrator run: temporal operator namespace create --namespace "+l.name+" --retention 30d")
}

// ensureAttribute asks first by using the attribute, which needs no more permission than our workflows do.
func (l *Link) ensureAttribute(ctx context.Context) error {
	keyword := l.tenant.Keyword
	_, unusable := l.direct.WorkflowService().ListWorkflowExecutions(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Namespace: l.name, PageSize: 1, Query: keyword + " = 'none'",
	})
	if !is[*serviceerror.InvalidArgument](unusable) {
		return explain(unusable, "search the namespace "+l.name, l.writeRemedy())
	}
	_, err := l.direct.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
		Namespace: l.name, SearchAttributes: map[string]enumspb.IndexedValueType{keyword: enumspb.INDEXED_VALUE_TYPE_KEYWORD},
	})
	if err == nil || is[*serviceerror.AlreadyExists](err) {
		return fmt.Errorf("the search attribute %s is not usable yet; if this lasts, check that its type is Keyword: %w", keyword, unusable)
	}
	return explain(err, "add the search attribute "+keyword,
		"have an administrator run: temporal operator search-attribute create --namespace "+l.name+" --name "+keyword+" --type Keyword")
}

func (l *Link) writeRemedy() string {
	return "give temporal.api_key or the client certificate write access to " + l.name
}

// explain adds the remedy if Temporal has said that we may not.
func explain(err error, action, remedy string) error {
	switch serviceerror.ToStatus(err).Code() {
	case codes.OK:
		return nil
	case codes.PermissionDenied, codes.Unauthenticated, codes.Unimplemented:
		return fmt.Errorf("not permitted to %s (%w): %s", action, err, remedy)
	default:
		return fmt.Errorf("%s: %w", action, err)
	}
}
