// Package runner turns an assignment into reviews. It works in a process of its own, so that a
// review outlives the command that asked for it.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/config"
	"seconder/internal/sys/git"
	"seconder/internal/sys/reviewer"
)

// Runner reviews for one repository.
type Runner struct {
	Repo  *git.Repo
	Store *git.Store
	Desk  *desk.Desk
	// Locks is a folder that every runner of the repository can reach.
	Locks string
	// Pool names the reviewers' checkouts that can be used again.
	Pool string
	// Patient keeps an answer until a database that has gone away is back.
	Patient bool
}

// Serve works on an assignment until it is closed or goes to a seat. If another runner is at it, Serve stands by to take over.
func (r Runner) Serve(ctx context.Context, assignment string) error {
	if _, err := r.Desk.Progress(ctx, assignment); err != nil {
		return err
	}
	if err := os.MkdirAll(r.Locks, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(r.Locks, assignment))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("lock the assignment: %w", err)
	}
	defer lock.Close()
	progress, err := r.Desk.Progress(ctx, assignment)
	if err != nil {
		return err
	}
	if !progress.Done {
		if err := r.Work(ctx, progress); err != nil {
			return err
		}
	}
	// An assignment that went to a seat may come back, and its runners must then share this lock.
	progress, err = r.Desk.Progress(ctx, assignment)
	if err != nil {
		return err
	}
	if progress.Done {
		os.Remove(lock.Path())
	}
	return nil
}

// Work runs the rounds that are owed. The caller must have shut every other runner out of the assignment.
func (r Runner) Work(ctx context.Context, progress desk.Progress) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	request := claimRequest(progress, reviewer.Resolve(cfg, progress.Assignment.By))
	for {
		played, err := r.next(ctx, cfg, request)
		if err != nil {
			return err
		}
		if !played {
			return nil
		}
	}
}

// next claims a round and plays it. It reports false when no round is left for this runner.
func (r Runner) next(ctx context.Context, cfg config.Config, request desk.ClaimRequest) (bool, error) {
	round, err := r.Desk.Claim(ctx, request)
	if err != nil {
		return false, err
	}
	if round == nil {
		return false, nil
	}
	if reviewer.IsModel(cfg, round.Reviewer.Name) {
		return true, r.play(ctx, cfg, round, nil)
	}
	frozen, err := checkout.Open(ctx, r.Pool, func(ctx context.Context, dir string) error {
		return r.Store.Checkout(ctx, dir, round.Commit)
	})
	if err != nil {
		failed := record.Run{Failure: record.Error, Cause: "cannot make its checkout: " + err.Error()}
		_, err = r.Desk.Complete(ctx, round.Tasks[0], failed)
		return true, err
	}
	defer frozen.Close()
	return true, r.play(ctx, cfg, round, frozen)
}

// Decline is Work for a machine that can launch no reviewer. The cause goes on the record, where the author sees it.
func (r Runner) Decline(ctx context.Context, progress desk.Progress, cause string) error {
	var reviewers []record.Reviewer
	for _, name := range progress.Assignment.By {
		reviewers = append(reviewers, record.Reviewer{Name: name, Unavailable: cause})
	}
	_, err := r.Desk.Claim(ctx, claimRequest(progress, reviewers))
	return err
}

func claimRequest(progress desk.Progress, reviewers []record.Reviewer) desk.ClaimRequest {
	request := desk.ClaimRequest{Assignment: progress.Assignment.ID, Holder: caller.Self(), Reviewers: reviewers}
	// A runner keeps the lock for life. Unlike a process id, that holds across reboots and containers.
	if progress.Claim != nil {
		request.Lost = progress.Claim.ID
	}
	return request
}

// play asks about each part in turn, and stores each answer as it comes.
func (r Runner) play(ctx context.Context, cfg config.Config, round *desk.Round, checkout *checkout.Checkout) error {
	for _, task := range round.Tasks {
		for next := &task; next != nil; {
			run, err := r.send(ctx, cfg, round.Reviewer.Name, *next, checkout, round.Timeout)
			if err != nil {
				return errors.Join(err, r.keepObjection(ctx, *next, run))
			}
			done, err := r.Desk.Complete(ctx, *next, run)
			for r.Patient && desk.IsFault(err) && ctx.Err() == nil {
				time.Sleep(time.Second)
				done, err = r.Desk.Complete(ctx, *next, run)
			}
			if err != nil {
				return err
			}
			if done.Failed {
				return nil
			}
			next = done.Again
		}
	}
	return nil
}

// keepObjection stores what a reviewer had said when the runner was told to stop, if that may be a no.
func (r Runner) keepObjection(ctx context.Context, task desk.Task, run record.Run) error {
	reply, err := review.Read(run, task.Request)
	if err != nil {
		if _, mayObject := errors.AsType[*review.Doubt](err); !mayObject {
			return nil
		}
	} else if reply.Verdict == record.Approve {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_, err = r.Desk.Complete(ctx, task, run)
	return err
}

// Ask launches a reviewer once. A run that leaves the checkout changed is invalid, and so cannot approve.
// The checkout may be nil for a model reviewer.
func (r Runner) Ask(
	ctx context.Context, cfg config.Config, name string, request review.Request, checkout *checkout.Checkout, timeout time.Duration,
) (record.Run, error) {
	prompt, err := review.Prompt(request)
	if err != nil {
		return record.Run{}, err
	}
	return r.send(ctx, cfg, name, desk.Task{Request: request, Prompt: prompt}, checkout, timeout)
}

// send is Ask for a task. It sends the task's own prompt, which is the one that the desk stores.
func (r Runner) send(
	ctx context.Context, cfg config.Config, name string, task desk.Task, checkout *checkout.Checkout, timeout time.Duration,
) (record.Run, error) {
	request := task.Request
	packet, err := review.Packet(request)
	if err != nil {
		return record.Run{}, err
	}
	job := reviewer.Job{Prompt: task.Prompt, Token: request.Token, Packet: packet, Schema: review.Schema(), Timeout: timeout}
	if request.Unread != "" && request.Said == "" {
		// The CLI kept the last answer back for not fitting the schema. Without one, it passes on whatever the model writes.
		job.Schema = nil
	}
	if checkout == nil {
		return reviewer.Run(ctx, cfg, name, job), ctx.Err()
	}
	job.Checkout = checkout.Dir()
	if r.Repo != nil {
		job.WorkTree = r.Repo.Root
	}
	run := reviewer.Run(ctx, cfg, name, job)
	changed, err := checkout.Changed()
	switch {
	case err != nil:
		run.Failure, run.Cause = record.Invalid, "its checkout cannot be checked: "+err.Error()
	case changed != "":
		run.Failure, run.Cause = record.Invalid, "it changed its checkout: "+changed
	}
	return run, ctx.Err()
}
