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

// now is SQL for the database's clock in Unix milliseconds, which all machines share.
func (s *Server) now() string {
	if s.db.Postgres {
		return "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
	}
	return "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
}

// take begins or renews a lease, and reports false if another holds it.
func (s *Server) take(ctx context.Context, name, holder string) (bool, error) {
	upsert := "INSERT INTO leases (name, holder, expires) VALUES ($1, $2, " + s.now() + " + $3) " +
		"ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires = excluded.expires " +
		"WHERE leases.holder = excluded.holder OR leases.expires < " + s.now()
	return s.changes(ctx, upsert, name, holder, leaseLasts.Milliseconds())
}

// leased runs work while this call alone holds a lease, and reports false if it could not be had. The work's
// context ends if another takes the lease over. A database that is away ends nothing.
func (s *Server) leased(ctx context.Context, name string, work func(context.Context) error) (bool, error) {
	holder := s.id + " " + randomID()
	had, err := s.take(ctx, name, holder)
	if err != nil {
		return false, err
	}
	if !had {
		return false, nil
	}
	ctx, lose := context.WithCancel(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		s.renew(ctx, name, holder)
		lose()
	}()
	err = work(ctx)
	lose()
	<-renewing
	s.release(ctx, name, holder)
	return true, err
}

// renew keeps a lease until the context ends, or another has taken the lease over.
func (s *Server) renew(ctx context.Context, name, holder string) {
	for sleep(ctx, leaseBeat); ctx.Err() == nil; sleep(ctx, leaseBeat) {
		kept, err := s.take(ctx, name, holder)
		if err != nil {
			continue // While the database is away, nobody else can take the lease either.
		}
		if !kept {
			sleep(ctx, leaseBeat) // A process that was only frozen first stores the answer that came meanwhile.
			return
		}
	}
}

// release gives a lease up, even after the context has ended. It also deletes those that ended over an hour ago.
func (s *Server) release(ctx context.Context, name, holder string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseBeat)
	defer cancel()
	remove := "DELETE FROM leases WHERE (name = $1 AND holder = $2) OR expires < " + s.now() + " - 3600000"
	_, _ = s.changes(ctx, remove, name, holder) // A lease that is left there ends by itself.
}

// held reports whether any live lease matches a LIKE pattern.
func (s *Server) held(ctx context.Context, pattern string) (bool, error) {
	scan := func(row *sql.Rows) (string, error) {
		var name string
		err := row.Scan(&name)
		return name, err
	}
	found, err := rows(ctx, s, scan, "SELECT name FROM leases WHERE name LIKE $1 AND expires >= "+s.now()+" LIMIT 1", pattern)
	return len(found) > 0, err
}

// unattended reports whether no worker takes new reviews, and none that is shutting down still runs this one.
func (s *Server) unattended(ctx context.Context, job reviewJob) (bool, error) {
	for _, lease := range []string{"worker %", job.lease()} {
		attended, err := s.held(ctx, lease)
		if err != nil {
			return false, err
		}
		if attended {
			return false, nil
		}
	}
	return true, nil
}
