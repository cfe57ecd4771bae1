package cli

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"seconder/internal/clone/answers"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/desk/pager"
)

// A clone's worker looks for pages often. It restarts reviews less often, in case they die at once.
const sweepEvery, reviveEvery = 2 * time.Second, time.Minute

func (a *app) workerCommand() *cobra.Command {
	var s site
	var once bool
	cmd := &cobra.Command{
		Use: "worker", Short: "Run reviews and send pages, for a team server or for this clone", Args: takes(0, 0),
		Long: "With a database, a worker takes its work from there, and must be able to fetch each project's upstream.\n" +
			"Without one, in a clone that has a ledger, it sends that clone's pages, reads the answers on Telegram,\n" +
			"and restarts reviews whose runner has died.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if s.Database == "" && os.Getenv(databaseVariable) == "" {
				if a.hasLedger(ctx) {
					return a.tendClone(ctx, once)
				}
				if once || a.dir != "" {
					return errors.New("there is no ledger here; run this in a clone after seconder init, " +
						"or give a server's --database")
				}
			}
			if s.reviews == 0 && !once {
				return errors.New("a worker with --reviews 0 would do nothing; give 1 or more")
			}
			t, err := s.work(ctx)
			if err != nil {
				return err
			}
			defer t.Close()
			if once {
				attempts, err := t.SendDuePages(ctx)
				return a.printTended(attempts, nil, err)
			}
			t.Log.Info("working", "database", t.Name(), "reviews", s.reviews, "version", version())
			return t.Work(ctx, s.reviews, s.grace)
		},
	}
	s.bindWork(cmd)
	cmd.Flags().BoolVar(&once, "once", false, "do what has come due, and exit; for cron")
	return cmd
}

func (a *app) hasLedger(ctx context.Context) bool {
	w, err := workspace.Open(ctx, a.dir, desk.Read)
	if err != nil {
		// A ledger that is damaged is still this clone's, and its error is the one to show.
		return desk.IsFault(err)
	}
	defer w.Close()
	return w.Local != nil && w.Local.Ledger() != nil
}

func (a *app) tendClone(ctx context.Context, once bool) error {
	if once {
		// An answer comes first, since it can end the hold that a page is about.
		answers.Listen(ctx, a.dir, true, a.talk.Error)
		return a.printTended(a.tend(ctx, pager.Scope{Everything: true}, true))
	}
	a.talk.Line("seconder: looking after this clone's pages and reviews; Ctrl-C stops")
	defer a.listen(ctx)()
	var revived time.Time
	// said keeps an error that recurs in every round from filling the log.
	var said string
	for ctx.Err() == nil {
		firstRound := revived.IsZero()
		revive := time.Since(revived) >= reviveEvery
		if revive {
			revived = time.Now()
		}
		attempts, restarted, err := a.tend(ctx, pager.Scope{Everything: firstRound}, revive)
		if len(attempts)+len(restarted) > 0 {
			_ = a.printTended(attempts, restarted, nil) // The worker goes on without a reader.
		}
		if err != nil && ctx.Err() == nil && err.Error() != said {
			said = err.Error()
			a.talk.Error(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(sweepEvery):
		}
	}
	return nil
}

// listen reads answers on Telegram in the background, until stop is called.
func (a *app) listen(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() { answers.Listen(ctx, a.dir, false, a.talk.Error) })
	return func() {
		cancel()
		group.Wait()
	}
}

// tend opens the clone anew, so that nothing read in an earlier round is taken for true.
func (a *app) tend(ctx context.Context, scope pager.Scope, revive bool) ([]pager.Attempt, []string, error) {
	w, err := workspace.Open(ctx, a.dir, desk.Write)
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	if err := w.Writable(); err != nil {
		return nil, nil, err
	}
	// Pages are sent even if a review could not be restarted.
	var restarted []string
	var reviveErr error
	if revive {
		restarted, reviveErr = w.Revive(ctx)
	}
	attempts, sendErr := w.SendDuePages(ctx, scope)
	return attempts, restarted, errors.Join(reviveErr, sendErr)
}

// printTended exits 0 although a delivery has failed, since that is tried again.
func (a *app) printTended(attempts []pager.Attempt, restarted []string, err error) error {
	if err != nil {
		if len(attempts)+len(restarted) == 0 {
			return err
		}
		a.talk.Error(err)
		a.exit = exitRefused
	}
	return a.print(struct {
		Pages     []pager.Attempt `json:"pages"`
		Restarted []string        `json:"restarted"`
	}{append([]pager.Attempt{}, attempts...), append([]string{}, restarted...)}, func() { a.out.Tended(attempts, restarted) })
}

func (a *app) pagerCommand() *cobra.Command {
	return &cobra.Command{
		Use: workspace.PagerCommand + " [CANDIDATE...]", Hidden: true,
		RunE: a.opens(desk.Write, func(ctx context.Context, w *workspace.Workspace, args []string) error {
			_, err := w.SendDuePages(ctx, pager.Scope{Candidates: args})
			return err
		}),
	}
}
