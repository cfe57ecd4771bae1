// Package forge reads and writes one repository's pull requests, on GitHub or on Gitea.
package forge

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Forge is one repository. A write that returns nil was made.
type Forge interface {
	// Self is the account that the writes are made as.
	Self(context.Context) (Account, error)
	// Pulls lists all open pull requests, and Pull reads any one as it is now.
	Pulls(context.Context) ([]Pull, error)
	Pull(ctx context.Context, number int) (Pull, error)

	// LabelEvents returns every application and removal of one label, oldest first. They can lag behind Pull.Labels.
	LabelEvents(ctx context.Context, number int, label string) ([]LabelEvent, error)
	// AddLabel makes the label if the repository lacks it. RemoveLabel succeeds if it is gone already.
	AddLabel(ctx context.Context, number int, label string) error
	RemoveLabel(ctx context.Context, number int, label string) error

	// Comments returns them all, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	AddComment(ctx context.Context, number int, body string) (id int64, err error)
	// EditComment returns ErrGone for one that was deleted.
	EditComment(ctx context.Context, id int64, body string) error

	// SetStatus cuts the description to what the forge takes.
	SetStatus(ctx context.Context, commit string, s Check) error
	// Checks returns the newest result of each status and check run. Two can share a name.
	Checks(ctx context.Context, commit string) ([]Check, error)

	// Merge merges only if head is still the pull request's head. method is merge, squash or rebase.
	// A conflict can be either error.
	// It returns ErrMoved if the head or the base has moved, and a *Refusal if the forge will not merge.
	Merge(ctx context.Context, number int, head, method string) error
}

// Account is a user or a bot. The zero value is one that was deleted or is unknown.
type Account struct {
	ID    int64
	Login string
}

// Is reports whether both are one known account.
func (a Account) Is(o Account) bool { return a.ID > 0 && a.ID == o.ID }

// Pull is a pull request.
type Pull struct {
	Number           int
	URL, Title, Body string
	Author           Account
	// Head is a commit. Branch and Base are short names.
	Head, Branch, Base string
	Labels             []string
	// Fork is set when the head is in another repository, or in one that is gone.
	// Stacked is set when merging it would merge other pull requests too.
	Draft, Fork, Stacked bool
	Open, Merged         bool
	Created, Updated     time.Time
}

// LabelEvent is an application of a label, or its removal.
type LabelEvent struct {
	ID      int64
	At      time.Time
	By      Account
	Applied bool
}

// Comment is a comment on a pull request's conversation.
type Comment struct {
	ID      int64
	By      Account
	Body    string
	Created time.Time
	Edited  bool
}

// Result is how a check stands. Whatever a forge says that is not known to pass or to be pending has failed.
type Result string

// The results.
const (
	Pending Result = "pending"
	Passed  Result = "success"
	Failed  Result = "failure"
)

// Check is a commit's status or check run.
type Check struct {
	Name        string
	Result      Result
	Description string
	URL         string
}

// The errors that a caller can act on.
var (
	ErrGone  = errors.New("it is not on the forge")
	ErrMoved = errors.New("the pull request or its base has moved")
)

// Refusal is the forge's reason for not merging.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return "the forge refused to merge: " + r.Reason }

// Limited means that the forge takes no more requests until a time. Calls fail at once until then.
type Limited struct{ Until time.Time }

func (l *Limited) Error() string {
	return fmt.Sprintf("the forge's rate limit is used up until %s", l.Until.Local().Format(time.TimeOnly))
}
