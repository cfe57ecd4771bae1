// Package ledger stores records in order and never changes one. Whatever it cannot read whole is
// an error, since a record that went missing could be a rejection.
package ledger

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Format is the number of the newest migration.
const Format = 1

//go:embed migrations/*.sql
var migrations embed.FS

// Access says what the caller will do with the ledger.
type Access int

// Read works where nothing can be written. Create makes the ledger if there is none.
const (
	Read Access = iota
	Write
	Create
)

// ErrAbsent means that there is no ledger yet.
var ErrAbsent = errors.New("there is no ledger")

// Ledger is one project's records. It is safe for many goroutines and processes.
type Ledger struct {
	db      *sql.DB
	path    string
	project string
}

// Open opens the SQLite ledger at path, and brings an older format up to date.
func Open(ctx context.Context, path string, access Access) (*Ledger, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if access != Create {
			return nil, ErrAbsent
		}
		if err := create(ctx, path); err != nil {
			return nil, fmt.Errorf("make the ledger %s: %w", path, err)
		}
	}
	db, err := connect(path, "rw") // SQLite falls back to reading where it cannot write.
	l := &Ledger{db: db, path: path, project: "local"}
	if err != nil {
		return nil, l.fault(err)
	}
	var format int
	err = db.QueryRowContext(ctx, "SELECT MAX(version_id) FROM goose_db_version").Scan(&format)
	switch {
	case err != nil:
		err = l.fault(err)
	case format > Format:
		err = fmt.Errorf("the ledger %s has format %d, from a newer seconder than this one (format %d); upgrade seconder", path, format, Format)
	case format < Format:
		err = l.fault(migrate(ctx, db))
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return l, nil
}

// connect keeps SQLite's rollback journal, since reading a write-ahead log needs a writable folder.
func connect(path, mode string) (*sql.DB, error) {
	query := url.Values{"mode": {mode}, "_txlock": {"immediate"}, "_pragma": {"busy_timeout(30000)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// create puts a whole ledger in place at once, so that a file without the tables is always damage.
func create(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	db, err := connect(draft, "rwc")
	if err != nil {
		return err
	}
	if err := errors.Join(migrate(ctx, db), db.Close()); err != nil {
		return err
	}
	if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Close releases the database.
func (l *Ledger) Close() error { return l.db.Close() }

// fault adds the ledger's path and the cure to an error from the database.
func (l *Ledger) fault(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	cure := "it is damaged, and nothing is admitted without it. Restore it from a backup, or have a person move it aside and run seconder init, which forgets every review"
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failed.Code() & 0xff {
		case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
			cure = "another process has held it for 30 s; try again when that has ended"
		case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
			cure = "check that you may write to it and to its folder"
		case codes.SQLITE_FULL, codes.SQLITE_IOERR:
			cure = "check that its disk works and has room"
		}
	}
	return fmt.Errorf("cannot use the ledger %s: %w; %s", l.path, err, cure)
}

// Check reads the whole file, and returns an error when any of it is damaged.
func (l *Ledger) Check(ctx context.Context) error {
	var result string
	if err := l.db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&result); err != nil {
		return l.fault(err)
	}
	if result != "ok" {
		return l.fault(errors.New(result))
	}
	return nil
}
