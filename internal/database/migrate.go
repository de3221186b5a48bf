package database

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

func migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB, files fs.FS) error {
	scripts, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, scripts, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("its schema is version %d and this build knows only %d: run the newer Loopwright that wrote it", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

var (
	textType    = regexp.MustCompile(`\bTEXT\b`)
	integerType = regexp.MustCompile(`\bINTEGER\b`)
)

// postgresScripts gives the column types in migrations the meaning that they have in SQLite.
type postgresScripts struct{ files fs.FS }

func (p postgresScripts) Open(name string) (fs.File, error) {
	if path.Ext(name) != ".sql" {
		return p.files.Open(name)
	}
	content, err := fs.ReadFile(p.files, name)
	if err != nil {
		return nil, err
	}
	script := textType.ReplaceAllString(string(content), `TEXT COLLATE "C"`)
	script = integerType.ReplaceAllString(script, "BIGINT")
	file, err := p.files.Open(name)
	return rewritten{file, strings.NewReader(script)}, err
}

type rewritten struct {
	fs.File
	content io.Reader
}

func (r rewritten) Read(into []byte) (int, error) { return r.content.Read(into) }
