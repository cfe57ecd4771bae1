package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"seconder/internal/clone/answers"
	"seconder/internal/clone/pulls"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/server"
	"seconder/internal/server/api"
	"seconder/internal/sys/config"
	"seconder/internal/sys/forge"
	"seconder/internal/work/drive"
)

const pollEvery = time.Minute

func (a *app) driveCommand() *cobra.Command {
	var once, dryRun bool
	var every time.Duration
	cmd := &cobra.Command{
		Use: "drive", Short: "Take this repository's pull requests through review to their merge", Args: takes(0, 0),
		Long: "Has each open pull request reviewed, shows the decision as a status, a label and one comment, and merges\n" +
			"what is approved if the policy has drive.merge. It never runs a pull request's code.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if every < time.Second {
				return errors.New("--every takes a second or more, such as 2m; see seconder drive --help")
			}
			f, err := a.forge(ctx)
			if err != nil {
				return err
			}
			wake, reviewed := drive.Waker()
			clone := &pulls.Clone{Dir: a.dir, Forge: f, DryRun: dryRun, Reviewed: func(err error) {
				reviewed()
				if err != nil && ctx.Err() == nil {
					a.talk.Error(err)
				}
			}}
			if once && !dryRun {
				answers.Listen(ctx, a.dir, true, a.talk.Error)
			}
			if once || dryRun {
				return a.driveOnce(ctx, clone, wake)
			}
			a.talk.Line("seconder: watching pull requests every %s; Ctrl-C stops", every)
			defer a.listen(ctx)()
			drive.Watch(ctx, every, wake, clone.Poll, func(outcomes []drive.Outcome, err error) {
				outcomes = slices.DeleteFunc(outcomes, drive.Outcome.Idle)
				if len(outcomes) > 0 {
					_ = a.printOutcomes(outcomes, false) // The drive goes on without a reader.
				}
				if err != nil {
					a.talk.Error(err)
				}
			})
			return nil
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "poll, wait for the reviews that this starts, act on them, and exit; for cron")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what one poll would do, and do none of it")
	cmd.Flags().DurationVar(&every, "every", pollEvery, "the `DURATION` of the rest between polls")
	return cmd
}

// pollThrough polls, waits for the reviews that this starts, and polls again if any of them has ended.
// Beside an error it returns what was done before it.
func pollThrough(ctx context.Context, clone *pulls.Clone, reviewed <-chan struct{}) ([]drive.Outcome, error) {
	outcomes, err := clone.Poll(ctx)
	clone.Wait()
	if err != nil {
		return outcomes, err
	}
	if len(reviewed) == 0 {
		return outcomes, nil
	}
	later, err := clone.Poll(ctx)
	clone.Wait()
	return drive.Join(outcomes, later), err
}

// driveOnce exits 0 although pull requests are held, and 1 if any could not be dealt with.
func (a *app) driveOnce(ctx context.Context, clone *pulls.Clone, reviewed <-chan struct{}) error {
	outcomes, err := pollThrough(ctx, clone, reviewed)
	if err != nil {
		if len(outcomes) == 0 {
			return err
		}
		a.talk.Error(err)
		a.exit = exitRefused
	}
	if slices.ContainsFunc(outcomes, func(o drive.Outcome) bool { return o.Error != "" }) {
		a.exit = exitRefused
	}
	return a.printOutcomes(outcomes, clone.DryRun)
}

func (a *app) printOutcomes(outcomes []drive.Outcome, dryRun bool) error {
	return a.print(struct {
		Pulls  []drive.Outcome `json:"pulls"`
		DryRun bool            `json:"dry_run"`
	}{outcomes, dryRun}, func() { a.out.Pulls(outcomes, dryRun) })
}

// forge opens the forge that this clone's remote is on.
func (a *app) forge(ctx context.Context) (forge.Forge, error) {
	cfg, err := config.Load()
	if err != nil {
		return nil, err
	}
	w, err := workspace.Open(ctx, a.dir, desk.Read)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	t, err := w.Target(ctx)
	if err != nil {
		return nil, err
	}
	url, _ := w.Repo.RemoteURL(ctx, t.Remote)
	entry, known := cfg.ForgeAt(url)
	if !known {
		path, _ := config.Path()
		return nil, fmt.Errorf("no forge is known for the remote %s; add its OWNER/NAME to %s, as in forges: {team/shop: "+
			"{kind: gitea, url: URL, token_env: GITEA_TOKEN}}", t.Remote, path)
	}
	return forge.Open(entry)
}

// driveProjects has a server drive each repository that its configuration gives a project.
func driveProjects(ctx context.Context, group *errgroup.Group, t *server.Server, handler *api.Server) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	for _, entry := range slices.DeleteFunc(cfg.Forges, func(f config.Forge) bool { return f.Project == "" }) {
		f, err := forge.Open(entry)
		if err != nil {
			return err
		}
		wake, stir := drive.Waker()
		if secret := os.Getenv(entry.WebhookSecretEnv); secret != "" {
			handler.Webhook(entry.Project, secret, stir)
		} else if entry.WebhookSecretEnv != "" {
			return fmt.Errorf("%s is not set, and webhook_secret_env of %s names it; set it, or remove that key",
				entry.WebhookSecretEnv, entry.Repository)
		}
		group.Go(func() error { t.Notify(ctx, entry.Project, stir); return nil })
		group.Go(func() error {
			poll := func(ctx context.Context) ([]drive.Outcome, error) { return t.Poll(ctx, entry.Project, f) }
			drive.Watch(ctx, pollEvery, wake, poll, func(outcomes []drive.Outcome, err error) {
				for _, o := range slices.DeleteFunc(outcomes, drive.Outcome.Idle) {
					t.Log.Info("drive", "project", entry.Project, "pull", o.Number, "state", o.State,
						"actions", o.Actions, "error", o.Error)
				}
				if err != nil {
					t.Log.Error("drive", "project", entry.Project, "error", err)
				}
			})
			return nil
		})
	}
	return nil
}
