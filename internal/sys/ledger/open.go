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
	_ "modernc.org/sqlite" // The driver.
)

// Format is the number of the newest migration.
const Format = 2

// local is the one project in a clone's ledger.
const local = "local"

//go:embed migrations/*/*.sql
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
	db       *sql.DB
	path     string
	project  string
	access   Access
	postgres bool
	observer Observer
	// prepared is nil where the database is shared.
	prepared *prepared
}

// Open opens the SQLite ledger at path, and brings an older format up to date.
func Open(ctx context.Context, path string, access Access) (*Ledger, error) {
	path, err := filepath.Abs(path) // A file URL cannot hold a relative path.
	if err != nil {
		return nil, fmt.Errorf("find the ledger: %w", err)
	}
	if err := ensureFile(ctx, path, access); err != nil {
		return nil, err
	}
	l := &Ledger{path: path, project: local, access: access, prepared: &prepared{byText: map[string]*sql.Stmt{}}}
	// Readers too ask for "rw", to undo a killed writer's work. SQLite falls back to reading where it cannot write.
	var pragmas []string
	if access == Read {
		// A decision reads few pages twice, and SQLite's usual cache would take 4 MB.
		pragmas = []string{"cache_size(32)"}
	}
	l.db, err = connect(path, "rw", pragmas...)
	if err != nil {
		return nil, l.fault(ctx, err)
	}
	if err := l.checkFormat(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// ensureFile makes the ledger if there is none and access allows that. It refuses a folder or a broken link in its place.
func ensureFile(ctx context.Context, path string, access Access) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if access != Create {
			return ErrAbsent
		}
		if err := create(ctx, path); err != nil {
			return fmt.Errorf("cannot make the ledger %s: %w; check that you may write to its folder, and that the disk has room",
				path, err)
		}
		return nil
	}
	info, err := os.Stat(path)
	brokenLink := errors.Is(err, fs.ErrNotExist)
	if err != nil && !brokenLink {
		return nil //nolint:nilerr // SQLite meets the same fault, which is then reported with its cure.
	}
	if brokenLink || !info.Mode().IsRegular() {
		return fmt.Errorf("the ledger %s is not a file or a link to one; %s", path, restore)
	}
	return nil
}

// checkFormat refuses a file that is cut off or newer, and migrates an older one.
func (l *Ledger) checkFormat(ctx context.Context) error {
	const text = "SELECT MAX(version_id), (SELECT page_size FROM pragma_page_size) FROM goose_db_version"
	var format, pageSize int64
	err := l.db.QueryRowContext(ctx, text).Scan(&format, &pageSize)
	if err != nil {
		return l.fault(ctx, err)
	}
	// SQLite reads the missing end of a last page as zeros.
	if info, err := os.Stat(l.path); err == nil && info.Size()%pageSize != 0 {
		return l.fault(ctx, errors.New("the file ends in the middle of a page"))
	}
	switch {
	case format > Format:
		return l.newer(format)
	case format < Format:
		if _, err := migrate(ctx, l.db, false, l.path); err != nil {
			return fmt.Errorf("the ledger is from an earlier seconder, "+
				"and must be upgraded once by a command that may write to it: %w", l.fault(ctx, err))
		}
	}
	return nil
}

func (l *Ledger) newer(format int64) error {
	return fmt.Errorf("the ledger %s has format %d, from a newer seconder than this one (format %d); upgrade seconder",
		l.path, format, Format)
}

// connect keeps SQLite's rollback journal, since reading a write-ahead log needs a writable folder.
func connect(path, mode string, pragmas ...string) (*sql.DB, error) {
	query := url.Values{"mode": {mode}, "_txlock": {"immediate"}, "_pragma": append(pragmas, "busy_timeout(30000)")}
	address := url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// create puts a whole ledger in place at once, so that a file without the tables is always damage.
func create(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	// It is no more open than its folder, and SQLite gives a journal the same mode.
	draft := path + "." + rand.Text()
	if err := os.WriteFile(draft, nil, folder.Mode().Perm()&0o666); err != nil {
		return err
	}
	defer os.Remove(draft)
	db, err := connect(draft, "rwc")
	if err != nil {
		return err
	}
	_, err = migrate(ctx, db, false, path)
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	err = os.Link(draft, path)
	if errors.Is(err, fs.ErrExist) {
		return nil // Another process has made the ledger meanwhile.
	}
	return err
}

// migrate returns the format that the database has afterwards.
func migrate(ctx context.Context, db *sql.DB, postgres bool, name string) (int64, error) {
	folder, dialect := "migrations/sqlite", goose.DialectSQLite3
	if postgres {
		folder, dialect = "migrations/postgres", goose.DialectPostgres
	}
	files, err := fs.Sub(migrations, folder)
	if err != nil {
		return 0, err
	}
	objections := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
		return fileObjections(ctx, tx, postgres, name)
	}}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithGoMigrations(goose.NewGoMigration(2, objections, nil)))
	if err != nil {
		return 0, err
	}
	if _, err = provider.Up(ctx); err != nil {
		return 0, err
	}
	return provider.GetDBVersion(ctx)
}

// Close releases the database.
func (l *Ledger) Close() error { return l.db.Close() }
