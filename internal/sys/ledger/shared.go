package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib" // The driver.

	"seconder/internal/sys/private"
)

// Database holds the ledgers of many projects, in SQLite or in PostgreSQL.
type Database struct {
	// SQL is for the tables that a server keeps beside the ledgers.
	SQL      *sql.DB
	Postgres bool
	// Name says which database it is, without its password.
	Name string
}

// Observer is told of each append: within its transaction, and once that has ended, committed or not.
type Observer interface {
	Appending(ctx context.Context, tx *sql.Tx, entries []Entry) error
	Appended(entries []Entry)
}

// poolSize leaves room for several servers under PostgreSQL's usual limit of 100 connections.
const poolSize = 16

// Connect opens a postgres:// URL, or else the SQLite file at a path. Call Migrate before using it.
func Connect(ctx context.Context, where string) (*Database, error) {
	if !strings.HasPrefix(where, "postgres://") && !strings.HasPrefix(where, "postgresql://") {
		if scheme, _, found := strings.Cut(where, "://"); found {
			return nil, fmt.Errorf("%s:// is no database that seconder can use; "+
				"give a postgres:// URL, or the path of a SQLite file", scheme)
		}
		l, err := Open(ctx, where, Create)
		if err != nil {
			return nil, err
		}
		// A volume may belong to another user, and set its own modes. The server must start there too.
		_ = private.Restrict(l.path, l.path+"-journal")
		return &Database{SQL: l.db, Name: l.path}, nil
	}
	parsed, err := url.Parse(where)
	if err != nil {
		return nil, fmt.Errorf("the database's URL cannot be read; " +
			"write it as postgres://USER:PASSWORD@HOST/NAME, with %% escapes in the password")
	}
	d := &Database{Postgres: true, Name: "postgres://" + parsed.Host + parsed.Path}
	d.SQL, err = sql.Open("pgx", where)
	if err != nil {
		return d, d.Fault(ctx, err)
	}
	d.SQL.SetMaxOpenConns(poolSize)
	d.SQL.SetMaxIdleConns(poolSize)
	return d, d.Fault(ctx, d.SQL.PingContext(ctx))
}

// Migrate brings the ledgers' tables up to date, and then calls more for the caller's own tables.
// Of many servers that start at once, one does so at a time.
func (d *Database) Migrate(ctx context.Context, more func() error) error {
	if d.Postgres {
		tx, err := d.SQL.BeginTx(ctx, nil)
		if err != nil {
			return d.Fault(ctx, err)
		}
		defer tx.Rollback()
		l := d.Project("", nil)
		if err := l.lock(ctx, tx); err != nil {
			return d.Fault(ctx, err)
		}
		format, err := migrate(ctx, d.SQL, true, d.Name)
		if err != nil {
			return d.Fault(ctx, err)
		}
		if format > Format {
			return l.newer(format)
		}
	}
	return more()
}

// Project returns one project's ledger, which must not be closed. The observer may be nil.
func (d *Database) Project(id string, observer Observer) *Ledger {
	return &Ledger{db: d.SQL, postgres: d.Postgres, path: d.Name, project: id, access: Write, observer: observer}
}

// Fault adds the database's name and the cure to an error from it.
func (d *Database) Fault(ctx context.Context, err error) error {
	return d.Project("", nil).fault(ctx, err)
}

// lock makes a project's appends take turns, so that they are committed in the order of their
// sequence numbers. SQLite has locked the whole file by then.
func (l *Ledger) lock(ctx context.Context, tx *sql.Tx) error {
	if !l.postgres {
		return nil
	}
	_, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", l.hash(everything))
	return err
}

// takeTurn is lock for a writer with all its data at hand. PostgreSQL drops one that then falls silent,
// since a frozen process or a lost machine would otherwise stop every write to the project.
func (l *Ledger) takeTurn(ctx context.Context, tx *sql.Tx) error {
	if !l.postgres {
		return nil
	}
	const text = "SELECT set_config('idle_in_transaction_session_timeout', '12s', true), pg_advisory_xact_lock($1)"
	_, err := tx.ExecContext(ctx, text, l.hash(everything))
	return err
}
