package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"seconder/internal/clone/client"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
	"seconder/internal/sys/git"
)

func (a *app) loginCommand() *cobra.Command {
	var name string
	var plain bool
	cmd := &cobra.Command{
		Use: "login URL", Short: "Have a team server review and record this clone's work", Args: takes(1, 1),
		Long: "Reads a token from the terminal, stdin or " + client.TokenVariable +
			", stores it for this clone, and installs the hooks.\n" +
			"A person's token and an admin's are never stored: a command that needs one asks for it.\n\n" +
			"In the bare repository of a git server it takes a hook token, and installs the pre-receive hook.",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			conn, err := a.client(args[0], plain)
			if err != nil {
				return err
			}
			token, err := a.logIn(ctx, conn, name)
			if err != nil {
				return err
			}
			a.talk.Line("seconder: logged in to the project %s as %s, with the scope %s", token.Project, token.Holder, token.Scope)
			return a.opens(desk.Write, func(ctx context.Context, w *workspace.Workspace, _ []string) error {
				result, err := install(ctx, w, config.Config{})
				if err != nil {
					return err
				}
				return a.print(result, func() { a.printInit(result) })
			})(cmd, nil)
		},
	}
	cmd.Flags().StringVar(&name, "remote", "", "the `REMOTE` that is the project's upstream, if not origin")
	cmd.Flags().BoolVar(&plain, "plain-http", false, "allow a URL that has no TLS")
	return cmd
}

// logIn checks that the token and the project fit this repository, and only then stores the login.
func (a *app) logIn(ctx context.Context, conn *client.Client, name string) (ops.Token, error) {
	repo, err := git.Open(ctx, a.dir)
	if err != nil {
		return ops.Token{}, err
	}
	token, err := client.Call(ctx, conn, ops.WhoAmI, ops.None{}, nil)
	if err != nil {
		return token, err
	}
	if err := client.Storable(token); err != nil {
		return token, err
	}
	conn.Project = token.Project
	was, unread := client.LoadLogin(workspace.StateDir(repo))
	// A login that cannot be read may be to another server.
	moves := unread != nil || (was != nil && (was.URL != conn.URL || was.Project != token.Project))
	who := caller.Current()
	if who.Kind == record.CallerAgent && moves {
		return token, desk.RequirePerson(who, "move a clone to another server or project")
	}
	receives := repo.Bare || (was != nil && was.Remote == record.Here)
	switch {
	case token.Scope == record.ScopeHook && (!repo.Bare || name != ""):
		return token, errors.New("a hook token is for the bare repository that receives the team's pushes; " +
			"log in there with no --remote, or here with an author's or a reviewer's token")
	case token.Scope == record.ScopeHook:
		name = record.Here
	case receives:
		return token, fmt.Errorf("a bare repository takes only a hook token, and this one has the scope %s; "+
			"make one with seconder token create NAME --scope hook --project %s, or log in from a clone",
			token.Scope, token.Project)
	}
	target, err := client.Call(ctx, conn, ops.Target, ops.None{}, nil)
	if err != nil {
		return token, err
	}
	if was != nil && name == "" {
		name = was.Remote
	}
	here, err := (&workspace.Workspace{Repo: repo}).FindTarget(ctx, name, target.Branch, true)
	if err != nil {
		return token, err
	}
	if target.Published && !here.Published {
		return token, fmt.Errorf("the project guards %s, and this clone's %s has no such branch; "+
			"check that this is a clone of its upstream, or name that with --remote",
			record.ShortRef(target.Branch), here.Remote)
	}
	if here.Receives() && target.Published != (here.Baseline != "") {
		return token, fmt.Errorf("only one of this repository and the project's upstream has %s; log in from the upstream, "+
			"which seconder project list names", record.ShortRef(target.Branch))
	}
	login := client.Login{URL: conn.URL, Project: token.Project, Holder: token.Holder, Remote: here.Remote, Target: target.Branch,
		Published: target.Published}
	if err := workspace.RemoveIdleNote(repo); err != nil {
		return token, err
	}
	return token, login.Save(workspace.StateDir(repo), conn.Secret)
}

func (a *app) logOut(ctx context.Context) error {
	repo, err := git.Open(ctx, a.dir)
	if err != nil {
		return err
	}
	return client.Logout(workspace.StateDir(repo))
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use: "logout", Short: "Forget this clone's server and its token (not for an agent)", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if who := caller.Current(); who.Kind == record.CallerAgent {
				return desk.RequirePerson(who, "take a clone off its server")
			}
			err := a.logOut(cmd.Context())
			if errors.Is(err, fs.ErrNotExist) {
				return errors.New("this clone uses no server; see seconder login --help")
			}
			if err != nil {
				return err
			}
			return a.print(struct{}{}, func() {
				a.out.Line("This clone uses no server now. To gate it on this machine, run: " +
					"seconder init")
			})
		},
	}
}
