package server

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// format is the number of the newest migration.
const format = 1

//go:embed migrations/*.sql
var migrations embed.FS

func (s *Server) driver() riverdriver.Driver[*sql.Tx] {
	if s.db.Postgres {
		return riverdatabasesql.New(s.db.SQL)
	}
	return riversqlite.New(s.db.SQL)
}

// migrate brings the server's own tables up to date, and then the tables of the job queue.
func (s *Server) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	dialect := goose.DialectSQLite3
	if s.db.Postgres {
		dialect = goose.DialectPostgres
	}
	provider, err := goose.NewProvider(dialect, s.db.SQL, files, goose.WithTableName("team_version"))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return s.db.Fault(ctx, err)
	}
	found, _ := provider.GetDBVersion(ctx) // If the database has gone away, the next migration says so.
	if found > format {
		return fmt.Errorf("the database %s is from a newer seconder than this one; upgrade seconder", s.db.Name)
	}
	queue, err := rivermigrate.New(s.driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return s.db.Fault(ctx, err)
	}
	_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return s.db.Fault(ctx, err)
}

// rows reads every row of a query with scan.
func rows[T any](ctx context.Context, s *Server, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	found, err := s.db.SQL.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, s.db.Fault(ctx, err)
	}
	defer found.Close()
	all := []T{}
	for found.Next() {
		one, err := scan(found)
		if err != nil {
			return nil, s.db.Fault(ctx, err)
		}
		all = append(all, one)
	}
	return all, s.db.Fault(ctx, found.Err())
}

// changes runs a statement, and reports whether it changed a row.
func (s *Server) changes(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := s.db.SQL.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, s.db.Fault(ctx, err)
	}
	count, err := result.RowsAffected()
	return count > 0, s.db.Fault(ctx, err)
}
