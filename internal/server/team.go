// Package server is the desk for many machines. It knows callers by their tokens, reads each project's
// branches from its upstream, and keeps all that lasts in one database.
package server

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"runtime"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"golang.org/x/sync/singleflight"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/internal/sys/ledger"
)

// format is the number of the newest migration.
const format = 1

//go:embed migrations/*.sql
var migrations embed.FS

// Options say where a team's state is.
type Options struct {
	// Database is a postgres:// URL, or the path of a SQLite file.
	Database string
	// Cache is a folder for git objects. All that is in it can be had again.
	Cache string
	Log   *slog.Logger
	// Pages are the people whom this process pages.
	Pages []config.Person
	// URL is where people reach the server, if its admin has said.
	URL string
}

// Server is one process's share of the work. Any number of goroutines can use it.
type Server struct {
	Options
	db *ledger.Database
	// jobs only adds them. Work has a client of its own that runs them.
	jobs *river.Client[*sql.Tx]
	// id tells this process from others in leases.
	id string

	mu       sync.Mutex
	projects map[string]*project
	// turns bounds the calls that may start git at once.
	turns     chan struct{}
	decisions *lru.Cache[decisionKey, remembered]
	gathering singleflight.Group
	// behind holds the tips that callers have named, and that the upstream was then asked about.
	behind *lru.Cache[[2]string, struct{}]
}

// Open connects to the database and brings its tables up to date.
func Open(ctx context.Context, o Options) (*Server, error) {
	db, err := ledger.Connect(ctx, o.Database)
	if err != nil {
		return nil, err
	}
	if err := keepCachePrivate(o.Cache); err != nil {
		o.Log.Warn("other users can read the cache", "error", err)
	}
	t := &Server{Options: o, db: db, id: randomID(), projects: map[string]*project{}, turns: make(chan struct{}, 4*runtime.NumCPU())}
	t.decisions, _ = lru.New[decisionKey, remembered](rememberedDecisions) // The size is valid.
	t.behind, _ = lru.New[[2]string, struct{}](rememberedDecisions)
	if err = db.Migrate(ctx, func() error { return t.migrate(ctx) }); err == nil {
		t.jobs, err = river.NewClient(t.driver(), &river.Config{Logger: o.Log})
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Server) driver() riverdriver.Driver[*sql.Tx] {
	if t.db.Postgres {
		return riverdatabasesql.New(t.db.SQL)
	}
	return riversqlite.New(t.db.SQL)
}

func (t *Server) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	dialect := map[bool]goose.Dialect{true: goose.DialectPostgres, false: goose.DialectSQLite3}[t.db.Postgres]
	provider, err := goose.NewProvider(dialect, t.db.SQL, files, goose.WithTableName("team_version"))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return t.db.Fault(ctx, err)
	}
	if found, err := provider.GetDBVersion(ctx); err == nil && found > format {
		return fmt.Errorf("the database %s is from a newer seconder than this one; upgrade seconder", t.db.Name)
	}
	queue, err := rivermigrate.New(t.driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return t.db.Fault(ctx, err)
}

// Name says which database it is, without its password.
func (t *Server) Name() string { return t.db.Name }

// Ready returns an error unless the database answers.
func (t *Server) Ready(ctx context.Context) error { return t.db.Fault(ctx, t.db.SQL.PingContext(ctx)) }

// Close releases the database.
func (t *Server) Close() error { return t.db.SQL.Close() }

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

// operator is who changes a project's settings, for the record.
func operator() record.Caller {
	return record.Caller{Kind: record.CallerProcess, User: "an admin", Token: record.ScopeAdmin}
}

// rows reads every row of a query with scan.
func rows[T any](ctx context.Context, t *Server, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	found, err := t.db.SQL.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, t.db.Fault(ctx, err)
	}
	defer found.Close()
	all := []T{}
	for found.Next() {
		one, err := scan(found)
		if err != nil {
			return nil, t.db.Fault(ctx, err)
		}
		all = append(all, one)
	}
	return all, t.db.Fault(ctx, found.Err())
}

// changes runs a statement, and reports whether it changed a row.
func (t *Server) changes(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := t.db.SQL.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, t.db.Fault(ctx, err)
	}
	count, err := result.RowsAffected()
	return count > 0, t.db.Fault(ctx, err)
}
