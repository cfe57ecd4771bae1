package server

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/config"
	"seconder/internal/work/runner"
)

const reviewQueue = "reviews"

// reviewJob has a worker launch the reviewers that an assignment is owed.
type reviewJob struct {
	Project    string `json:"project"`
	Assignment string `json:"assignment"`
	// Cause tells one call for a worker from another on the same assignment.
	Cause string `json:"cause,omitempty"`
}

func (reviewJob) Kind() string { return "review" }

func (reviewJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: reviewQueue, UniqueOpts: river.UniqueOpts{ByArgs: true}}
}

func (j reviewJob) lease() string { return "review " + j.Project + " " + j.Assignment }

// seatJob looks after an assignment that names standing reviewers, who can leave or fall silent.
type seatJob struct {
	Project    string `json:"project"`
	Assignment string `json:"assignment"`
}

func (seatJob) Kind() string { return "seat" }

func firstJob(project string, a *record.Assignment) river.JobArgs {
	if a.ForSeat() {
		return seatJob{project, a.ID}
	}
	return reviewJob{Project: project, Assignment: a.ID}
}

// Work runs jobs until the context ends, with that many reviews at once. Those under way then get
// the time of grace to finish; any that do not are taken over by another worker.
func (t *Server) Work(ctx context.Context, reviews int, grace time.Duration) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(t.review))
	river.AddWorker(workers, river.WorkFunc(t.seat))
	river.AddWorker(workers, river.WorkFunc(t.page))
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}}
	if reviews > 0 {
		queues[reviewQueue] = river.QueueConfig{MaxWorkers: reviews}
	}
	if len(t.Pages) > 0 {
		queues[pageQueue] = river.QueueConfig{MaxWorkers: 4}
		go t.queueSweeps(ctx)
	}
	go t.followForgetting(ctx)
	// The policy bounds each run, and a lease shows sooner than any time-out that a worker has died.
	client, err := river.NewClient(t.driver(), &river.Config{Workers: workers, Queues: queues, Logger: slog.New(warnings{t.Log.Handler()}), PollOnly: true,
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond, JobTimeout: -1, RescueStuckJobsAfter: 24 * time.Hour})
	if err != nil {
		return err
	}
	lasting, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	if err := client.Start(lasting); err != nil {
		return t.db.Fault(ctx, err)
	}
	if reviews > 0 {
		for ctx.Err() == nil {
			if _, err := t.leased(ctx, "worker "+t.id, func(ctx context.Context) error { t.takeOver(ctx); return nil }); err != nil {
				sleep(ctx, time.Second)
			}
		}
	}
	<-ctx.Done()
	defer time.AfterFunc(grace, abort).Stop()
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace+5*time.Second)
	defer cancel()
	if err := client.Stop(ending); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

// warnings keeps River's news of its own housekeeping out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (t *Server) visitFor(ctx context.Context, project string) (*Session, error) {
	p, err := t.open(ctx, "id", project)
	if err != nil {
		return nil, err
	}
	return t.visit(p, record.Caller{})
}

func (t *Server) review(ctx context.Context, job *river.Job[reviewJob]) error {
	had, err := t.leased(ctx, job.Args.lease(), func(ctx context.Context) error {
		v, err := t.visitFor(ctx, job.Args.Project)
		if err != nil {
			return err
		}
		defer v.Close()
		progress, err := v.Desk.Progress(ctx, job.Args.Assignment)
		if err != nil || progress.Done {
			return err
		}
		began, r := time.Now(), runner.Runner{Store: v.store, Desk: v.Desk, Pool: v.project.dir, Patient: true}
		if _, err := config.Load(); err != nil {
			// The error can quote the file, which is not for authors to read.
			t.Log.Error("cannot review", "project", v.project.Name, "candidate", progress.Assignment.Candidate, "error", err)
			return r.Decline(ctx, progress, "the worker's user configuration is broken; have the server's admin repair it, as the worker's log says")
		}
		err = r.Work(ctx, progress)
		metrics.GetOrCreatePrometheusHistogramExt("seconder_review_seconds", []float64{1, 10, 30, 60, 180, 600, 1800}).UpdateDuration(began)
		t.Log.Info("review", "project", v.project.Name, "candidate", progress.Assignment.Candidate, "seconds", time.Since(began).Seconds(), "error", err)
		return err
	})
	if (!had && err == nil) || desk.IsFault(err) {
		return river.JobSnooze(leaseBeat)
	}
	return err
}

func (t *Server) seat(ctx context.Context, job *river.Job[seatJob]) error {
	v, err := t.visitFor(ctx, job.Args.Project)
	if err != nil {
		return err
	}
	defer v.Close()
	progress, err := v.Route(ctx, job.Args.Assignment)
	// Once patience has run out, only a seat's own call can change anything.
	if err != nil || progress.Done || (progress.Awaited != nil && time.Now().After(progress.Awaited.Until)) {
		return err
	}
	return river.JobSnooze(15 * time.Second)
}

// Route gives an assignment that names standing reviewers to the next seat, or calls for a worker.
func (v *Session) Route(ctx context.Context, assignment string) (desk.Progress, error) {
	progress, err := v.Desk.Progress(ctx, assignment)
	if err != nil || progress.Done || !progress.Assignment.ForSeat() {
		return progress, err
	}
	// Only a worker knows what it can launch, so here any other name stands for one.
	offer := desk.ClaimRequest{Assignment: assignment}
	for _, name := range progress.Assignment.By {
		offer.Reviewers = append(offer.Reviewers, record.Reviewer{Name: name})
	}
	launch, err := v.Desk.Route(ctx, offer)
	if err == nil && launch {
		_, err = v.team.jobs.Insert(ctx, reviewJob{v.project.id, assignment, fmt.Sprint("record ", progress.Seq)}, nil)
	}
	if err != nil {
		return progress, err
	}
	return v.Desk.Progress(ctx, assignment)
}

// RerouteReviews moves on each review that waits for a seat, as after one has come, gone or answered.
func (v *Session) RerouteReviews(ctx context.Context) error {
	open, err := v.Desk.SeatAssignments(ctx)
	if len(open) == 0 {
		return err
	}
	trunk, err := v.PolicyCommit(ctx)
	for _, a := range open {
		withdrawn := false
		if err == nil {
			withdrawn, err = v.Desk.Withdraw(ctx, a, trunk)
		}
		if err == nil && !withdrawn {
			_, err = v.Route(ctx, a.ID)
		}
	}
	return err
}

// takeOver queues anew each job whose worker has stopped renewing its lease.
func (t *Server) takeOver(ctx context.Context) {
	for sleep(ctx, leaseBeat); ctx.Err() == nil; sleep(ctx, leaseBeat) {
		if err := t.requeue(ctx); err != nil && ctx.Err() == nil {
			t.Log.Warn("cannot look for lost reviews", "error", err)
			// Once the database is back, living workers get the time to say so.
			for t.Ready(ctx) != nil && ctx.Err() == nil {
				sleep(ctx, time.Second)
			}
			sleep(ctx, leaseBeat)
		}
	}
}

func (t *Server) requeue(ctx context.Context) error {
	running, err := t.jobs.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	for _, job := range running.Jobs {
		var lost reviewJob
		if job.AttemptedAt == nil || time.Since(*job.AttemptedAt) < leaseLasts || json.Unmarshal(job.EncodedArgs, &lost) != nil || lost.Assignment == "" {
			continue
		}
		if held, err := t.held(ctx, lost.lease()); err != nil {
			return err
		} else if held {
			continue
		}
		if err := t.replace(ctx, job, lost); err != nil {
			return err
		}
	}
	return nil
}

// replace removes the job itself, since River leaves one that is running to the worker that has it.
func (t *Server) replace(ctx context.Context, job *rivertype.JobRow, lost reviewJob) error {
	tx, err := t.db.SQL.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := tx.QueryRowContext(ctx, "DELETE FROM river_job WHERE id = $1 AND state = 'running' AND attempt = $2 RETURNING id", job.ID, job.Attempt).Scan(new(int64)); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	var again river.JobArgs = lost
	if job.Kind == (seatJob{}).Kind() {
		again = seatJob{lost.Project, lost.Assignment}
	}
	if _, err := t.jobs.InsertTx(ctx, tx, again, nil); err != nil {
		return err
	}
	metrics.GetOrCreateCounter("seconder_takeovers_total").Inc()
	t.Log.Warn("taking over from a worker that has died", "assignment", lost.Assignment)
	return tx.Commit()
}

// Attend renews the caller's lease. A seat that had been away gets the reviews that wait for one.
func (v *Session) Attend(ctx context.Context, read int64) error {
	roster, err := v.Desk.Roster(ctx)
	if err == nil {
		err = v.Desk.Attend(ctx, v.Caller, read)
	}
	if m := roster.Of(v.Caller); err == nil && m != nil && !m.Live {
		return v.RerouteReviews(ctx)
	}
	return err
}
