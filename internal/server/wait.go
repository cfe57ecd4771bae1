package server

import (
	"context"
	"time"

	"seconder/internal/desk/keys"
	"seconder/internal/desk/ops"
)

// recheck bounds the delay from a notice that is lost, or that another process on a SQLite file cannot give.
const recheck = 2 * time.Second

// until looks again after each record on a topic, until there is an answer, the time is up or stop is closed.
func (s *Session) until(on topic, limit time.Duration, stop <-chan struct{}, look func() (bool, error)) error {
	end := time.After(min(limit, ops.LongestWait))
	for {
		changed := s.project.news.watch(on)
		done, err := look()
		if err != nil {
			return err
		}
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(recheck):
		case <-end:
			return nil
		case <-stop:
			return nil
		}
	}
}

// Progress waits for news of an assignment.
func (s *Session) Progress(ctx context.Context, w ops.Wait, stop <-chan struct{}) (ops.Waited, error) {
	first, err := s.Desk.Progress(ctx, w.Assignment)
	if err != nil {
		return ops.Waited{}, err
	}
	now := ops.Waited{Progress: first}
	if first.Done {
		return now, nil
	}
	on := topicOf(keys.Thread(first.Assignment.Thread))
	if first.Assignment.ForSeat() {
		on = anything // Seats come and go outside the thread.
	}
	err = s.until(on, ops.LongestWait, stop, func() (bool, error) {
		progress, err := s.Desk.Progress(ctx, w.Assignment)
		if err != nil {
			return false, err
		}
		now.Progress = progress
		if !now.Done && now.Awaited == nil {
			now.Unattended, err = s.server.unattended(ctx, reviewJob{Project: s.project.id, Assignment: w.Assignment})
			if err != nil {
				return false, err
			}
		}
		// A worker that is just starting gets a moment to take its lease.
		noWorker := now.Unattended && time.Since(s.began) > recheck
		return now.Done || now.Seq > w.After || noWorker, nil
	})
	return now, err
}

// Revision waits for any record.
func (s *Session) Revision(ctx context.Context, w ops.Watch, stop <-chan struct{}) (ops.Seq, error) {
	var now ops.Seq
	err := s.until(anything, time.Duration(w.Milliseconds)*time.Millisecond, stop, func() (bool, error) {
		seq, err := s.Reports.Revision(ctx)
		if err != nil {
			return false, err
		}
		now.Seq = seq
		return seq != w.After, nil
	})
	return now, err
}
