package server

import (
	"context"
	"database/sql"
	"time"
)

// A lease is renewed several times before it would end, so one slow query loses nothing.
const (
	leaseLasts = 12 * time.Second
	leaseBeat  = 3 * time.Second
)

// now is the database's clock in Unix milliseconds, which all machines share.
func (t *Server) now() string {
	if t.db.Postgres {
		return "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
	}
	return "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
}

// take begins or renews a lease, and reports false if another holds it.
func (t *Server) take(ctx context.Context, name, holder string) (bool, error) {
	return t.changes(ctx, "INSERT INTO leases (name, holder, expires) VALUES ($1, $2, "+t.now()+" + $3) ON CONFLICT (name) DO UPDATE "+
		"SET holder = excluded.holder, expires = excluded.expires WHERE leases.holder = excluded.holder OR leases.expires < "+t.now(), name, holder, leaseLasts.Milliseconds())
}

// leased runs work while this call alone holds a lease, and reports false if it could not be had. The work's
// context ends if another takes the lease over. A database that is away ends nothing.
func (t *Server) leased(ctx context.Context, name string, work func(context.Context) error) (had bool, err error) {
	holder := t.id + " " + randomID()
	if had, err = t.take(ctx, name, holder); !had {
		return false, err
	}
	ctx, lose := context.WithCancel(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		for sleep(ctx, leaseBeat); ctx.Err() == nil; sleep(ctx, leaseBeat) {
			if kept, err := t.take(ctx, name, holder); !kept && err == nil {
				sleep(ctx, leaseBeat) // A process that was only frozen first stores the answer that came meanwhile.
				lose()
			}
		}
	}()
	err = work(ctx)
	lose()
	<-renewing
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseBeat)
	defer cancel()
	_, _ = t.changes(ending, "DELETE FROM leases WHERE (name = $1 AND holder = $2) OR expires < "+t.now()+" - 3600000", name, holder) // Left there, it ends by itself.
	return true, err
}

// held reports whether any live lease matches a LIKE pattern.
func (t *Server) held(ctx context.Context, pattern string) (bool, error) {
	found, err := rows(ctx, t, func(row *sql.Rows) (name string, err error) { return name, row.Scan(&name) },
		"SELECT name FROM leases WHERE name LIKE $1 AND expires >= "+t.now()+" LIMIT 1", pattern)
	return len(found) > 0, err
}

// unattended reports whether no worker takes new reviews, and none that is shutting down still runs this one.
func (t *Server) unattended(ctx context.Context, job reviewJob) (bool, error) {
	for _, lease := range []string{"worker %", job.lease()} {
		attended, err := t.held(ctx, lease)
		if err != nil || attended {
			return false, err
		}
	}
	return true, nil
}
