// Package demo shows the gate at work in a scratch repository. Git, the hooks and the ledger are
// real, and only the reviewer is scripted. It fails if a step does not end as it is told.
package demo

import (
	"context"
	"errors"
	"fmt"

	"seconder/internal/core/gate"
)

// Step is one part of the story.
type Step struct {
	Title    string    `json:"title"`
	Commands []Command `json:"commands"`
	// Decision is what seconder status said of the step's change.
	Decision gate.Decision `json:"decision"`
}

// Command is one that the author ran, with all that it printed.
type Command struct {
	Line   string `json:"command"`
	Output string `json:"output"`
	Exit   int    `json:"exit"`
}

// Options say how the story is shown.
type Options struct {
	// Width is that of the terminal which the commands print to, in colour. With 0 they print to a pipe.
	Width int
	// Told gets each step, counted from 1, once it has been checked.
	Told func(number int, step Step)
	// Opened, if it is set, gets the link to a page on the scratch repository, which stays until the context ends.
	Opened func(link string) error
}

// Run plays the story and removes all that it made. An interrupt takes effect between steps, since
// a review that is under way would outlive the cleaning up.
func Run(ctx context.Context, o Options) (steps []Step, err error) {
	s, err := newStage(o.Width)
	if err != nil {
		return nil, fmt.Errorf("the demo cannot start: %w", err)
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	s.open()
	if s.err != nil {
		return nil, fmt.Errorf("the demo cannot make its repository: %w", s.err)
	}
	for i, scene := range story() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.shown = nil
		decision := scene.play(s)
		if s.err != nil {
			return nil, fmt.Errorf("step %d of the demo did not go as it should: %w\n"+
				"it needs git 2.39 or newer, and a TMPDIR in which programs can run; seconder doctor checks git", i+1, s.err)
		}
		steps = append(steps, Step{Title: scene.title, Commands: s.shown, Decision: decision})
		o.Told(i+1, steps[i])
	}
	if o.Opened != nil {
		return steps, s.servePage(ctx, o.Opened)
	}
	return steps, nil
}
