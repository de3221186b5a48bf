// Package embedded runs a Temporal server, on a SQLite file, and its Web UI
// inside this process. The server takes minutes to build, so nothing but
// package main and tests may import this.
package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"time"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
)

// Namespace holds every workflow.
const Namespace = "default"

const (
	clusterName = "active"
	storeName   = "sqlite"
)

// Options configure the server.
type Options struct {
	// File is the database, which is created if it does not exist.
	File string
	// Listen is where clients connect. The server's other ports are free ones on loopback, and so is this one if unset.
	Listen netip.AddrPort
	// Keyword is a search attribute that a new database starts with.
	Keyword string
	Log     *slog.Logger
}

// Server is a running Temporal server.
type Server struct {
	// Address is where this process reaches it.
	Address string

	server temporal.Server
	log    *logger
}

// Start returns once the server is listening.
func Start(ctx context.Context, options Options) (*Server, error) {
	if err := ensureDatabase(ctx, options.File, options.Keyword); err != nil {
		return nil, fmt.Errorf("prepare Temporal's database %s: %w", options.File, err)
	}
	var claims portClaims
	defer claims.release()
	addresses, err := claims.serviceAddresses(ctx, options.Listen)
	if err != nil {
		return nil, err
	}
	s := &Server{Address: reachable(addresses[primitives.FrontendService]).String(), log: &logger{to: options.Log.With("from", "temporal")}}
	hosts := map[primitives.ServiceName]static.Hosts{}
	var services []string
	for service, address := range addresses {
		hosts[service] = static.SingleLocalHost(reachable(address).String())
		services = append(services, string(service))
	}
	s.server, err = temporal.NewServer(
		temporal.WithConfig(serverConfig(options.File, addresses)),
		temporal.ForServices(services),
		// Fixed members: gossip would first look for those that a crash left in the database.
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(s.log),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithDynamicConfigClient(tuning()),
	)
	if err == nil {
		err = s.server.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start Temporal: %w", err)
	}
	return s, nil
}

// Stop shuts the server down.
func (s *Server) Stop() error {
	s.log.muted.Store(true) // its services complain as they lose each other
	return s.server.Stop()
}

func reachable(address netip.AddrPort) netip.AddrPort {
	if address.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return address
}

func serverConfig(file string, addresses map[primitives.ServiceName]netip.AddrPort) *config.Config {
	frontend := reachable(addresses[primitives.FrontendService]).String()
	services := map[string]config.Service{}
	for service, address := range addresses {
		services[string(service)] = config.Service{RPC: config.RPC{BindOnIP: address.Addr().String(), GRPCPort: int(address.Port())}}
	}
	return &config.Config{
		// Twice this is how long the services get to start. The default of 15 seconds is too little on a busy machine.
		Global: config.Global{Membership: config.Membership{MaxJoinDuration: time.Minute}},
		Persistence: config.Persistence{
			DefaultStore: storeName, VisibilityStore: storeName, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{storeName: {SQL: sqlConfig(file, "wal")}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		Services:            services,
		PublicClient:        config.PublicClient{HostPort: frontend},
	}
}

func tuning() dynamicconfig.StaticClient {
	return dynamicconfig.StaticClient{
		// On one shard, the default of 20 polls a second costs each step 50 ms.
		dynamicconfig.TransferProcessorMaxPollRPS.Key():         2000,
		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
		// By default the state of 128,000 workflows stays in memory for an hour, finished or not.
		dynamicconfig.HistoryCacheHostLevelMaxSize.Key(): 2000,
		// It would report to Temporal's makers.
		dynamicconfig.EnableServerVersionCheck.Key(): false,
	}
}
