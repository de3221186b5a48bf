package activities

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	provideDatabase = "ProvideDatabase"
	databaseKind    = "database"
)

func databaseDomain() domain {
	return domain{
		nodeTypes: map[string]func(*draft){
			nodes.DatabaseType: draftDatabase, nodes.DatabaseClusterType: draftDatabaseCluster, nodes.KeyPairType: draftKeyPair,
		},
		steps: map[string]stepFunc{
			provideDatabase: (*step).provideDatabase, checkDatabaseCluster: (*step).checkDatabaseCluster, generateKeyPair: (*step).generateKeyPair,
		},
		resources: map[string]resourceKind{
			databaseKind:    {"DropDatabase", ServicePool, "Drop database %s", (*step).dropDatabase},
			databaseUseKind: {"StopUsingDatabase", ServicePool, "Stop using database %s", (*step).stopUsingDatabase},
		},
	}
}

func draftDatabase(d *draft) {
	wanted := read(d, nodes.DecodeDatabase)
	d.needServer(wanted.Writer)
	if wanted.Cluster != "" && !d.nodes[wanted.Cluster].Is(nodes.DatabaseClusterType) {
		d.Problemf("it runs on %s, which is not a pgaas cluster", wanted.Cluster)
	}
	title := "Create database %s"
	if wanted.UseExisting {
		title = "Log in to database %s"
	}
	d.add(creating, provideDatabase, ServicePool, title, cmp.Or(string(wanted.Name), "of "+d.node.Name))
}

// needServer passes over a name that is not known yet. The step refuses that one.
func (d *draft) needServer(name pgaas.Address) {
	if _, err := d.site.Postgres.Find(name); err != nil && name != (pgaas.Address{}) {
		d.Problemf("%v", err)
	}
}

// siteDatabase is a database node, with its cluster and its server looked up.
type siteDatabase struct {
	nodes.Database
	server pgaas.Server
	reader pgaas.Address
}

type databaseHandle struct {
	Server     string `json:"server"`
	Deployment string `json:"deployment"`
}

// databaseLogin is the form of the runtime properties admin, user and viewer.
type databaseLogin struct {
	Database pgaas.Name `json:"database"`
	Host     string     `json:"host"`
	Port     string     `json:"port"`
	User     string     `json:"user"`
	Password string     `json:"password"`
}

func (s *step) provideDatabase(ctx context.Context) error {
	db, err := s.locateDatabase(ctx)
	if err != nil {
		return err
	}
	if db.UseExisting {
		return s.useDatabase(ctx, db)
	}
	origin, err := s.inspectDatabase(ctx, db)
	if err != nil {
		return err
	}
	if origin == pgaas.Sibling || origin == pgaas.Foreign {
		if err := s.useDatabase(ctx, db); err != nil {
			return err
		}
		return s.warn(ctx, "database %s was there already, so it is used as it is, and uninstalling will not drop it", db.Name)
	}
	passwords := s.databasePasswords(db, pgaas.Own)
	_, err = s.create(ctx, s.databaseCreation(databaseKind, db), func(ctx context.Context) error {
		return db.server.Create(ctx, db.Name, s.owner().ID, passwords)
	})
	if err != nil {
		return err
	}
	return s.setLogins(ctx, db, passwords)
}

func (s *step) locateDatabase(ctx context.Context) (db siteDatabase, err error) {
	if db.Database, _, err = decodeNode(ctx, s, nodes.DecodeDatabase); err != nil {
		return db, err
	}
	if db.Cluster != "" {
		node, err := s.node(ctx, db.Cluster)
		if err != nil {
			return db, err
		}
		cluster, _ := nodes.DecodeDatabaseCluster(node) // its own step has refused any problem
		if db.Writer = cmp.Or(db.Writer, cluster.Writer); db.Writer.String() == cluster.Writer.String() {
			db.reader = cluster.Reader
		}
	}
	db.server, err = s.site.Postgres.Find(db.Writer)
	db.reader = cmp.Or(db.reader, db.server.Reader, db.Writer)
	return db, fault.Permanent(err)
}

func (s *step) inspectDatabase(ctx context.Context, db siteDatabase) (pgaas.Origin, error) {
	return ask(ctx, s, func(ctx context.Context) (pgaas.Origin, error) { return db.server.Inspect(ctx, db.Name, s.owner().ID) })
}

func (s *step) databaseCreation(kind string, db siteDatabase) creation {
	handle := databaseHandle{Server: db.server.Name.String(), Deployment: s.operation.DeploymentID}
	return creation{kind: kind, name: string(db.Name), target: db.server.Target(), handle: handle}
}

// databasePasswords are the same for every deployment of the site. Servers hold
// them, so what they are derived from must never change.
func (s *step) databasePasswords(db siteDatabase, origin pgaas.Origin) pgaas.Passwords {
	derive := func(login string) string {
		return hex.EncodeToString(s.site.Secrets.Derive("database password", db.server.Name.String(), string(db.Name), login))
	}
	if origin == pgaas.Foreign && db.server.Cloudify != nil {
		derive = db.server.Cloudify.Passwords(db.Name)
	}
	return func(login string) string {
		password := derive(login)
		s.secrets.Add(password)
		return password
	}
}

func (s *step) setLogins(ctx context.Context, db siteDatabase, passwords pgaas.Passwords) error {
	login := func(user string, at pgaas.Address) databaseLogin {
		return databaseLogin{Database: db.Name, Host: at.Host, Port: strconv.Itoa(int(at.Port)), User: user, Password: passwords(user)}
	}
	for attribute, value := range map[string]databaseLogin{
		"admin": login(db.Name.Admin(), db.Writer), "user": login(db.Name.User(), db.Writer), "viewer": login(db.Name.Viewer(), db.reader),
	} {
		if err := s.set(ctx, attribute, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) dropDatabase(ctx context.Context, r store.Resource) error {
	var handle databaseHandle
	if err := json.Unmarshal(r.Handle, &handle); err != nil {
		return fault.Permanent(err)
	}
	name, err := pgaas.ParseAddress(handle.Server)
	if err != nil {
		return fault.Permanentf("the recorded server %w", err)
	}
	server, err := s.site.Postgres.Find(name)
	if err != nil {
		return fault.Permanent(err)
	}
	if err := s.checkTarget(r, server.Target()); err != nil {
		return err
	}
	return server.Drop(ctx, pgaas.Name(r.Name), s.owner().ID, func(ctx context.Context) error { return s.checkUnused(ctx, server, r.Name) })
}
