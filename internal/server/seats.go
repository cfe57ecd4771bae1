package server

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// seat runs a seat job, again and again until its assignment is done or patience has run out.
func (s *Server) seat(ctx context.Context, job *river.Job[seatJob]) error {
	session, err := s.ownSession(ctx, job.Args.Project)
	if err != nil {
		return err
	}
	defer session.Close()
	progress, err := session.Route(ctx, job.Args.Assignment)
	if err != nil {
		return err
	}
	// Once patience has run out, only a seat's own call can change anything.
	if progress.Done || (progress.Awaited != nil && time.Now().After(progress.Awaited.Until)) {
		return nil
	}
	return river.JobSnooze(15 * time.Second)
}

// Route gives an assignment that names standing reviewers to the next seat, or calls for a worker.
func (s *Session) Route(ctx context.Context, assignment string) (desk.Progress, error) {
	progress, err := s.Desk.Progress(ctx, assignment)
	if err != nil {
		return progress, err
	}
	if progress.Done || !progress.Assignment.ForSeat() {
		return progress, nil
	}
	// Only a worker knows which reviewers it can launch, so here every name is taken to be one of those.
	request := desk.ClaimRequest{Assignment: assignment}
	for _, name := range progress.Assignment.By {
		request.Reviewers = append(request.Reviewers, record.Reviewer{Name: name})
	}
	launch, err := s.Desk.Route(ctx, request)
	if err != nil {
		return progress, err
	}
	if launch {
		job := reviewJob{Project: s.project.id, Assignment: assignment, Cause: fmt.Sprint("record ", progress.Seq)}
		if _, err := s.server.jobs.Insert(ctx, job, nil); err != nil {
			return progress, err
		}
	}
	return s.Desk.Progress(ctx, assignment)
}

// RerouteReviews moves on each review that waits for a seat, as after a seat has come, gone or answered.
func (s *Session) RerouteReviews(ctx context.Context) error {
	open, err := s.Desk.SeatAssignments(ctx)
	if err != nil {
		return err
	}
	if len(open) == 0 {
		return nil
	}
	policyCommit, err := s.PolicyCommit(ctx)
	if err != nil {
		return err
	}
	for _, a := range open {
		withdrawn, err := s.Desk.Withdraw(ctx, a, policyCommit)
		if err != nil {
			return err
		}
		if withdrawn {
			continue
		}
		if _, err := s.Route(ctx, a.ID); err != nil {
			return err
		}
	}
	return nil
}

// Attend renews the caller's lease. A seat that had been away gets the reviews that wait for one.
func (s *Session) Attend(ctx context.Context, read int64) error {
	before, err := s.Desk.Roster(ctx)
	if err != nil {
		return err
	}
	if err := s.Desk.Attend(ctx, s.Caller, read); err != nil {
		return err
	}
	member := before.Of(s.Caller)
	if member == nil || member.Live {
		return nil
	}
	return s.RerouteReviews(ctx)
}
