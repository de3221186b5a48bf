package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/config"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/loopwright/loopwright/internal/namespace"
)

// schemaVersion is what this build's server needs. The server can only create
// a schema, so when an upgrade of it changes this, its versioned scripts must be
// applied in checkVersion.
const schemaVersion = schema.Version + "/" + schema.VisibilityVersion

// ensureDatabase builds a new database under another name, so that a crash
// leaves either a whole one or none.
func ensureDatabase(ctx context.Context, file, keyword string) error {
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, checkVersion(ctx, file))
	}
	draft := file + ".new"
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	settings := sqlConfig(draft, "off")
	settings.ConnectAttributes["synchronous"] = "off"
	only, err := schema.NewNamespaceConfig(clusterName, Namespace, false,
		map[string]enumspb.IndexedValueType{keyword: enumspb.INDEXED_VALUE_TYPE_KEYWORD})
	if err != nil {
		return err
	}
	only.Detail.Config.Retention = durationpb.New(namespace.Retention)
	if err := schema.SetupSchema(settings); err != nil {
		return err
	}
	if err := schema.CreateNamespaces(settings, only); err != nil {
		return err
	}
	// This write is synchronous, and takes all before it to the disk.
	err = withDatabase(draft, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `CREATE TABLE loopwright_schema AS SELECT $1 AS version`, schemaVersion)
		return err
	})
	if err != nil {
		return err
	}
	return os.Rename(draft, file)
}

func checkVersion(ctx context.Context, file string) error {
	return withDatabase(file, func(db *sql.DB) error {
		var stored string
		if err := db.QueryRowContext(ctx, `SELECT version FROM loopwright_schema`).Scan(&stored); err != nil {
			return err
		}
		if stored != schemaVersion {
			return fmt.Errorf("its schema is version %s and this build needs %s: run the Loopwright that wrote it", stored, schemaVersion)
		}
		return nil
	})
}

func withDatabase(file string, use func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", "file:"+escaped(file)+"?_pragma=synchronous(full)")
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

func sqlConfig(file, journal string) *config.SQL {
	return &config.SQL{
		PluginName:        sqliteplugin.PluginName,
		DatabaseName:      escaped(file),
		ConnectAttributes: map[string]string{"mode": "rw", "journal_mode": journal, "synchronous": "full", "busy_timeout": "10000"},
	}
}

// escaped makes a path fit for a file: URI, in which ?, # and % have a meaning.
func escaped(file string) string {
	return (&url.URL{Path: file}).EscapedPath()
}
