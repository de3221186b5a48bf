package activities

import (
	"context"
	"errors"
	"fmt"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

const checkDatabaseCluster = "CheckDatabaseCluster"

func draftDatabaseCluster(d *draft) {
	cluster := read(d, nodes.DecodeDatabaseCluster)
	d.needServer(cluster.Writer)
	if cluster.KeyPair != "" && !d.nodes[cluster.KeyPair].Is(nodes.KeyPairType) {
		d.Problemf("it takes its keys from %s, which is not a key pair", cluster.KeyPair)
	}
	if cluster.InitialPassword != "" {
		d.Warningf("initialpassword is checked, but stays the server's password: Loopwright never changes that")
	}
	d.add(creating, checkDatabaseCluster, ServicePool, "Check the PostgreSQL server of %s", d.node.Name)
}

// checkDatabaseCluster changes nothing on the server, whose password is the
// site's: a blueprint can neither change it nor be told it.
func (s *step) checkDatabaseCluster(ctx context.Context) error {
	cluster, _, err := decodeNode(ctx, s, nodes.DecodeDatabaseCluster)
	if err != nil {
		return err
	}
	s.secrets.Add(cluster.InitialPassword)
	server, err := s.site.Postgres.Find(cluster.Writer)
	if err != nil {
		return fault.Permanent(err)
	}
	if err := s.checkServer(ctx, server, cluster.InitialPassword); err != nil {
		return err
	}
	private, err := s.keepKeyPair(ctx, func() (encoded string, err error) {
		if cluster.KeyPair == "" {
			return newPrivateKey()
		}
		_, err = s.get(ctx, store.Instance{Node: cluster.KeyPair}, privateKeyAttribute, &encoded)
		return encoded, err
	})
	if err != nil {
		return err
	}
	password := cluster.InitialPassword
	if password == "" {
		password = pgaas.CloudifyKey{Private: private}.Passwords("postgres")("postgres")
		s.secrets.Add(password)
	}
	return s.set(ctx, "postgrespswd", password)
}

func (s *step) checkServer(ctx context.Context, server pgaas.Server, initialPassword string) error {
	ctx, cancel := context.WithTimeout(ctx, s.settings.CallTimeout)
	defer cancel()
	if err := server.Ping(ctx); err != nil || initialPassword == "" {
		return err
	}
	err := server.TryPassword(ctx, initialPassword)
	if errors.Is(err, pgaas.ErrRefused) {
		return fmt.Errorf("%w: correct initialpassword, or leave it empty", err)
	}
	return err
}
