package drive

import (
	"cmp"
	"context"
	"fmt"

	"seconder/internal/sys/forge"
)

// statusKey is what a status belongs to.
type statusKey struct{ head, base string }

func keyOf(pull forge.Pull) statusKey { return statusKey{pull.Head, pull.Base} }

// twin names the pull request that is driven for a status, and has what the labels of its duplicates say.
type twin struct {
	leader          forge.Pull
	heldBy, unknown string
}

// twins lets one pull request alone write each status, or the last to be judged would decide for all.
type twins map[statusKey]twin

// twinsIn chooses the oldest, but no fork's copy over a pull request from the repository itself.
func twinsIn(pulls []forge.Pull) twins {
	all := twins{}
	for _, pull := range pulls {
		if pull.Draft {
			continue
		}
		was, known := all[keyOf(pull)]
		if !known || cmp.Or(falseFirst(pull.Fork, was.leader.Fork), pull.Number-was.leader.Number) < 0 {
			all[keyOf(pull)] = twin{leader: pull}
		}
	}
	return all
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (all twins) follows(pull forge.Pull) bool {
	found, known := all[keyOf(pull)]
	return known && !pull.Draft && found.leader.Number != pull.Number
}

// order puts duplicates first, so that their holds are known in time, and then the oldest.
func (all twins) order(a, b forge.Pull) int {
	return cmp.Or(falseFirst(!all.follows(a), !all.follows(b)), a.Number-b.Number)
}

// note keeps what a duplicate's turn has found.
func (all twins) note(t *turn, err error) {
	if !t.pull.Open || !all.follows(t.pull) {
		return
	}
	found := all[keyOf(t.pull)]
	if t.state.HeldBy != "" {
		found.heldBy = fmt.Sprintf("%s, on pull request %d with this same head,", t.state.HeldBy, t.Number)
	} else if err != nil || t.unknown != "" {
		found.unknown = fmt.Sprintf("pull request %d has this same head, and could not be read", t.Number)
	}
	all[keyOf(t.pull)] = found
}

// follow is a duplicate's turn, which only listens to people.
func (t *turn) follow(ctx context.Context) error {
	t.State, t.state.Status = "duplicate", ""
	if t.state.Submitted.IsZero() {
		t.state.Began = 0
	}
	if err := t.fetchHead(ctx); err != nil {
		return err
	}
	t.readLabel(ctx)
	return t.obey(ctx)
}
