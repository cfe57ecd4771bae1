package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/riverqueue/river"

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

// firstJob returns the job that a new assignment calls for.
func firstJob(project string, a *record.Assignment) river.JobArgs {
	if a.ForSeat() {
		return seatJob{Project: project, Assignment: a.ID}
	}
	return reviewJob{Project: project, Assignment: a.ID}
}

// Work runs jobs until the context ends, with that many reviews at once. Those under way then get
// the time of grace to finish; any that do not are taken over by another worker.
func (s *Server) Work(ctx context.Context, reviews int, grace time.Duration) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.review))
	river.AddWorker(workers, river.WorkFunc(s.seat))
	river.AddWorker(workers, river.WorkFunc(s.page))
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}}
	if reviews > 0 {
		queues[reviewQueue] = river.QueueConfig{MaxWorkers: reviews}
	}
	if len(s.Pages) > 0 {
		queues[pageQueue] = river.QueueConfig{MaxWorkers: 4}
		go s.queueSweeps(ctx)
	}
	go s.followForgetting(ctx)
	client, err := river.NewClient(s.driver(), &river.Config{
		Workers:           workers,
		Queues:            queues,
		Logger:            slog.New(warnings{s.Log.Handler()}),
		PollOnly:          true,
		FetchCooldown:     20 * time.Millisecond,
		FetchPollInterval: 200 * time.Millisecond,
		// The policy bounds each run, and takeOver finds the jobs of a worker that has died.
		JobTimeout:           -1,
		RescueStuckJobsAfter: 24 * time.Hour,
	})
	if err != nil {
		return err
	}
	lasting, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	if err := client.Start(lasting); err != nil {
		return s.db.Fault(ctx, err)
	}
	if reviews > 0 {
		s.serveAsWorker(ctx)
	}
	<-ctx.Done()
	graceEnds := time.AfterFunc(grace, abort)
	defer graceEnds.Stop()
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace+5*time.Second)
	defer cancel()
	err = client.Stop(ending)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// warnings keeps River's news of its own housekeeping out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// review runs a review job under its lease. The job waits while another worker has the lease, or the database is away.
func (s *Server) review(ctx context.Context, job *river.Job[reviewJob]) error {
	had, err := s.leased(ctx, job.Args.lease(), func(ctx context.Context) error { return s.launchReviewers(ctx, job.Args) })
	if desk.IsFault(err) {
		return river.JobSnooze(leaseBeat)
	}
	if err != nil {
		return err
	}
	if !had {
		return river.JobSnooze(leaseBeat)
	}
	return nil
}

func (s *Server) launchReviewers(ctx context.Context, job reviewJob) error {
	session, err := s.ownSession(ctx, job.Project)
	if err != nil {
		return err
	}
	defer session.Close()
	progress, err := session.Desk.Progress(ctx, job.Assignment)
	if err != nil {
		return err
	}
	if progress.Done {
		return nil
	}
	began := time.Now()
	log := s.Log.With("project", session.project.Name, "candidate", progress.Assignment.Candidate)
	r := runner.Runner{Store: session.store, Desk: session.Desk, Pool: session.project.dir, Patient: true}
	if _, err := config.Load(); err != nil {
		// The error can quote the file, which is not for authors to read.
		log.Error("cannot review", "error", err)
		const why = "the worker's user configuration is broken; have the server's admin repair it, as the worker's log says"
		return r.Decline(ctx, progress, why)
	}
	err = r.Work(ctx, progress)
	buckets := []float64{1, 10, 30, 60, 180, 600, 1800}
	metrics.GetOrCreatePrometheusHistogramExt("seconder_review_seconds", buckets).UpdateDuration(began)
	log.Info("review", "seconds", time.Since(began).Seconds(), "error", err)
	return err
}
