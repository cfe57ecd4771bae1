package server

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// serveAsWorker holds the lease that tells clients that a worker is running, and takes over lost jobs, until the context ends.
func (s *Server) serveAsWorker(ctx context.Context) {
	for ctx.Err() == nil {
		_, err := s.leased(ctx, "worker "+s.id, func(ctx context.Context) error {
			s.takeOver(ctx)
			return nil
		})
		if err != nil {
			sleep(ctx, time.Second)
		}
	}
}

// takeOver queues anew each job whose worker has stopped renewing its lease.
//
// River's own rescuer cannot do this. It knows only when a job began, and not whether its worker lives, so a limit that
// lets a review run for an hour also leaves a dead worker's review waiting for an hour. And it looks only every 30 seconds.
func (s *Server) takeOver(ctx context.Context) {
	for sleep(ctx, leaseBeat); ctx.Err() == nil; sleep(ctx, leaseBeat) {
		err := s.requeue(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			s.Log.Warn("cannot look for lost reviews", "error", err)
			// Once the database is back, living workers get the time to renew their leases.
			s.awaitDatabase(ctx)
			sleep(ctx, leaseBeat)
		}
	}
}

func (s *Server) awaitDatabase(ctx context.Context) {
	for s.Ready(ctx) != nil && ctx.Err() == nil {
		sleep(ctx, time.Second)
	}
}

func (s *Server) requeue(ctx context.Context) error {
	running, err := s.jobs.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	for _, job := range running.Jobs {
		// A job that has only just begun may have yet to take its lease.
		if job.AttemptedAt == nil || time.Since(*job.AttemptedAt) < leaseLasts {
			continue
		}
		// The arguments of a seat job have the same names, and those of a page job have no assignment.
		var args reviewJob
		if err := json.Unmarshal(job.EncodedArgs, &args); err != nil {
			continue
		}
		if args.Assignment == "" {
			continue
		}
		held, err := s.held(ctx, args.lease())
		if err != nil {
			return err
		}
		if held {
			continue
		}
		if err := s.replace(ctx, job, args); err != nil {
			return err
		}
	}
	return nil
}

// replace deletes the job's row itself, since River leaves a running job to the worker that has it.
func (s *Server) replace(ctx context.Context, job *rivertype.JobRow, lost reviewJob) error {
	tx, err := s.db.SQL.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	const remove = "DELETE FROM river_job WHERE id = $1 AND state = 'running' AND attempt = $2 RETURNING id"
	err = tx.QueryRowContext(ctx, remove, job.ID, job.Attempt).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		return nil // The job has ended, or another worker has replaced it.
	}
	if err != nil {
		return err
	}
	var again river.JobArgs = lost
	if job.Kind == (seatJob{}).Kind() {
		again = seatJob{Project: lost.Project, Assignment: lost.Assignment}
	}
	if _, err := s.jobs.InsertTx(ctx, tx, again, nil); err != nil {
		return err
	}
	metrics.GetOrCreateCounter("seconder_takeovers_total").Inc()
	s.Log.Warn("taking over from a worker that has died", "assignment", lost.Assignment)
	return tx.Commit()
}
