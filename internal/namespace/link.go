package namespace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/lease"
)

const (
	callTimeout = 10 * time.Second
	firstRetry  = 100 * time.Millisecond
	lastRetry   = 3 * time.Second
)

// Tenant is the installation that wants a namespace.
type Tenant struct {
	Installation string
	// Keyword is the search attribute that its workflows have.
	Keyword string
	// SharedStore is nil if no other process can use the store.
	SharedStore *database.DB
	// Embedded says where the server is, if it is this process's own.
	Embedded string
}

// Link is a connection to a namespace.
type Link struct {
	// Client fails each call at once, with the cause, until SetUp has succeeded. So nothing
	// starts or polls in a namespace that is another's, and a health check says what is wrong.
	Client client.Client

	direct        client.Client
	address, name string
	tenant        Tenant
	log           *slog.Logger
	obstacle      atomic.Pointer[string]
	// These are known once SetUp has found the namespace.
	id     string
	leases []lease.Lease
}

// NewLink does not wait for Temporal to answer.
func NewLink(options client.Options, tenant Tenant, log *slog.Logger) (l *Link, err error) {
	l = &Link{address: options.HostPort, name: options.Namespace, tenant: tenant, log: log}
	l.obstacle.Store(new("it has not answered yet"))
	if l.direct, err = client.NewLazyClient(options); err != nil {
		return nil, err
	}
	options.ConnectionOptions.DialOptions = append(options.ConnectionOptions.DialOptions, grpc.WithChainUnaryInterceptor(l.guard))
	if l.Client, err = client.NewLazyClient(options); err != nil {
		l.direct.Close()
		return nil, err
	}
	return l, nil
}

func (l *Link) guard(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if obstacle := l.obstacle.Load(); obstacle != nil {
		// The SDK does not retry this code.
		return status.Errorf(codes.FailedPrecondition, "Temporal at %s is not ready: %s", l.address, *obstacle)
	}
	return invoke(ctx, method, request, reply, conn, options...)
}

// SetUp tries until the namespace is fit for use, it is refused for good, or ctx ends. Replicas may do so at once.
func (l *Link) SetUp(ctx context.Context) error {
	if l.obstacle.Load() == nil {
		return nil
	}
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		err := l.setUp(ctx)
		if err == nil {
			l.obstacle.Store(nil)
			return nil
		} else if fault.IsPermanent(err) {
			return err
		}
		if previous := l.obstacle.Swap(new(err.Error())); *previous != err.Error() && ctx.Err() == nil {
			l.log.Warn("waiting for Temporal; accepted operations start once it is ready", "address", l.address, "cause", err)
		}
		if clock.Sleep(ctx, pause) != nil {
			return err
		}
	}
}

// Keep holds the store for this namespace until ctx ends. An error means that the process must stop.
func (l *Link) Keep(ctx context.Context) error {
	for clock.Sleep(ctx, lease.Interval) == nil {
		if err := l.stillOurs(ctx); err != nil {
			l.obstacle.Store(new(err.Error()))
			return err
		}
	}
	return nil
}

// stillOurs takes no outage for an answer: readiness reports those.
func (l *Link) stillOurs(ctx context.Context) error {
	for _, held := range l.leases {
		if err := l.refusal(held.Renew(ctx)); fault.IsPermanent(err) {
			return err
		}
	}
	if l.tenant.Embedded != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lease.Interval)
	defer cancel()
	id, err := l.describe(ctx)
	if is[*serviceerror.NamespaceNotFound](err) || err == nil && id != l.id {
		return fmt.Errorf("the namespace %s at %s was deleted or replaced: start this process again, and it sets the namespace up anew", l.name, l.address)
	}
	return nil
}

// Close ends the connection.
func (l *Link) Close() {
	l.Client.Close()
	l.direct.Close()
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
