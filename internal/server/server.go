// Package server is the desk for many machines. It knows callers by their tokens, reads each project's
// branches from its upstream, and keeps all that lasts in one database.
//
// A [Server] is one process. Several can share a database, and none keeps anything that the others need: its
// cache of git objects is rebuilt from the upstream, and from the packs that are stored in the ledger.
// A request opens a [Session], which is a desk on one project for one caller. The session replaces the tips that
// the caller names with those of the upstream, so that nobody chooses the policy by which they are judged.
// Reviews and pages are jobs. A job is queued in the transaction that records the need for it, and [Server.Work] runs it.
package server

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/riverqueue/river"
	"golang.org/x/sync/singleflight"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/internal/sys/ledger"
)

// Options say where a server keeps its state.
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
	// jobs only adds jobs to the queue. Work has a client of its own that runs them.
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
	behind *lru.Cache[namedTips, struct{}]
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
	s := &Server{Options: o, db: db, id: randomID(), projects: map[string]*project{}, turns: make(chan struct{}, 4*runtime.NumCPU())}
	s.decisions, _ = lru.New[decisionKey, remembered](rememberedDecisions) // The size is valid.
	s.behind, _ = lru.New[namedTips, struct{}](rememberedDecisions)
	if err := db.Migrate(ctx, func() error { return s.migrate(ctx) }); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.jobs, err = river.NewClient(s.driver(), &river.Config{Logger: o.Log})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Name says which database it is, without its password.
func (s *Server) Name() string { return s.db.Name }

// Ready returns an error unless the database answers.
func (s *Server) Ready(ctx context.Context) error { return s.db.Fault(ctx, s.db.SQL.PingContext(ctx)) }

// Close releases the database.
func (s *Server) Close() error { return s.db.SQL.Close() }

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

// operator is the caller that the ledger names for a change to a project's settings.
func operator() record.Caller {
	return record.Caller{Kind: record.CallerProcess, User: "an admin", Token: record.ScopeAdmin}
}
