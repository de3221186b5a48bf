package database_test

import (
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/loopwright/loopwright"

var wholeStatement = regexp.MustCompile(`^\s*(SELECT|INSERT|UPDATE|DELETE|WITH)\s`)

// statement is constant SQL that the product passes to a function, and the types of the arguments after it.
type statement struct {
	place, text string
	args        []types.Type
}

// PostgreSQL infers a type for each parameter, and SQLite does not. This finds
// a statement that fails for that reason even if no other test runs it.
func statementsSuitTheirArguments(t *testing.T, conn *pgx.Conn) {
	statements := productStatements(t)
	require.Greater(t, len(statements), 200)
	for _, s := range statements {
		if strings.Contains(s.text, "$") && !strings.Contains(s.text, "$1") {
			continue // part of a larger statement
		}
		described, err := conn.PgConn().Prepare(t.Context(), "", s.text, nil)
		if !assert.NoError(t, err, s.place) || len(described.ParamOIDs) != len(s.args) {
			continue
		}
		for i, arg := range s.args {
			basic, isBasic := arg.Underlying().(*types.Basic)
			switch inferred := described.ParamOIDs[i]; {
			case !isBasic:
			case basic.Info()&types.IsString != 0:
				assert.EqualValues(t, pgtype.TextOID, inferred, "%s: $%d is text", s.place, i+1)
			case basic.Kind() == types.Int64:
				assert.EqualValues(t, pgtype.Int8OID, inferred, "%s: $%d needs CAST(... AS BIGINT)", s.place, i+1)
			default:
				assert.NotEqualValues(t, pgtype.TextOID, inferred, "%s: $%d needs a CAST", s.place, i+1)
			}
		}
	}
}

func productStatements(t *testing.T) (all []statement) {
	var users []string
	for _, fields := range goList(t, "-f", `{{.ImportPath}}{{range .Imports}}{{if eq . "`+module+`/internal/database"}}|uses{{end}}{{end}}`,
		module+"/internal/...", module+"/drivers/...") {
		if len(fields) > 1 && !strings.HasSuffix(fields[0], "test") && !strings.HasSuffix(fields[0], "conformance") {
			users = append(users, fields[0])
		}
	}
	listed := map[string][]string{}
	for _, fields := range goList(t, append([]string{"-deps", "-export", "-f", `{{.ImportPath}}|{{.Export}}|{{.Dir}}|{{join .GoFiles "|"}}`}, users...)...) {
		listed[fields[0]] = fields[1:]
	}
	files := token.NewFileSet()
	checker := types.Config{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(listed[path][0]) })}
	for _, user := range users {
		var sources []*ast.File
		for _, name := range listed[user][2:] {
			source, err := parser.ParseFile(files, filepath.Join(listed[user][1], name), nil, 0)
			require.NoError(t, err)
			sources = append(sources, source)
		}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		_, err := checker.Check(user, files, sources, info)
		require.NoError(t, err)
		for expression := range info.Types {
			if call, ok := expression.(*ast.CallExpr); ok {
				all = append(all, statementIn(call, info, files)...)
			}
		}
	}
	return all
}

func statementIn(call *ast.CallExpr, info *types.Info, files *token.FileSet) []statement {
	if callee := types.ExprString(call.Fun); strings.HasPrefix(callee, "fmt.") || strings.HasPrefix(callee, "strings.") {
		return nil
	}
	for i, arg := range call.Args {
		if value := info.Types[arg].Value; value != nil && value.Kind() == constant.String && wholeStatement.MatchString(constant.StringVal(value)) {
			s := statement{place: files.Position(arg.Pos()).String(), text: constant.StringVal(value)}
			for _, later := range call.Args[i+1:] {
				s.args = append(s.args, info.TypeOf(later))
			}
			return []statement{s}
		}
	}
	return nil
}

func goList(t *testing.T, args ...string) (lines [][]string) {
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	for line := range strings.Lines(string(output)) {
		lines = append(lines, strings.Split(strings.TrimSpace(line), "|"))
	}
	return lines
}
