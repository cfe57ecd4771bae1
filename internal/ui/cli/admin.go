package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"seconder/internal/clone/client"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
	"seconder/internal/ui/view"
)

// adminFlags holds the flags of a command that works at the database, or through a server with an admin's token.
type adminFlags struct {
	site
	server string
	plain  bool
}

var errTwoWays = errors.New("--server and --database are two ways to the same records; give one of them")

func (o *adminFlags) bind(cmd *cobra.Command) *cobra.Command {
	o.site.bind(cmd)
	cmd.PersistentFlags().StringVar(&o.server, "server", "",
		"go through the server at `URL`, with an admin's token, and not to the database")
	cmd.PersistentFlags().BoolVar(&o.plain, "plain-http", false, "allow a server's URL that has no TLS")
	return cmd
}

// administers runs an admin's work through the server that --server names, or else at the database.
func (a *app) administers(o *adminFlags, do func(context.Context, ops.Admin, []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		if o.server == "" {
			t, err := o.open(cmd.Context())
			if err != nil {
				return err
			}
			defer t.Close()
			return do(cmd.Context(), t, args)
		}
		if o.Database != "" {
			return errTwoWays
		}
		conn, err := a.client(o.server, o.plain)
		if err != nil {
			return err
		}
		return do(cmd.Context(), conn, args)
	}
}

func (a *app) printProject(p ops.Project) {
	a.out.Line("%s  guards %s of %s", a.out.Paint(view.Strong, p.Name), record.ShortRef(p.Target), p.Upstream)
}

func (a *app) projectCommand() *cobra.Command {
	var o adminFlags
	var p ops.Project
	save := func(change func(ops.Admin, context.Context, ops.Project) (ops.Project, error)) runFunc {
		return a.administers(&o, func(ctx context.Context, admin ops.Admin, args []string) error {
			p.Name = args[0]
			p.Upstream = cmp.Or(first(args[1:]), p.Upstream)
			if _, err := os.Stat(p.Upstream); err == nil {
				p.Upstream, _ = filepath.Abs(p.Upstream)
			}
			saved, err := change(admin, ctx, p)
			if err != nil {
				return err
			}
			return a.print(saved, func() { a.printProject(saved) })
		})
	}
	add := &cobra.Command{
		Use: "add NAME UPSTREAM", Short: "Guard a repository, which the server must be able to fetch", Args: takes(2, 2),
		RunE: save(ops.Admin.AddProject),
	}
	set := &cobra.Command{
		Use: "set NAME [--upstream URL] [--target BRANCH]", Short: "Change a project's settings", Args: takes(1, 1),
		RunE: save(ops.Admin.SetProject),
	}
	set.Flags().StringVar(&p.Upstream, "upstream", "", "the repository's new `URL`")
	for _, cmd := range []*cobra.Command{add, set} {
		cmd.Flags().StringVar(&p.Target, "target", "", "the `BRANCH` that holds the policy, if not the default one")
	}
	list := &cobra.Command{Use: "list", Short: "List the projects", Args: takes(0, 0),
		RunE: a.administers(&o, func(ctx context.Context, admin ops.Admin, _ []string) error {
			projects, err := admin.Projects(ctx)
			if err != nil {
				return err
			}
			return a.print(struct {
				Projects []ops.Project `json:"projects"`
			}{projects}, func() {
				if len(projects) == 0 {
					a.talk.Line("There is no project yet; add one with: seconder project add NAME UPSTREAM")
				}
				for _, p := range projects {
					a.printProject(p)
				}
			})
		})}
	return o.bind(parent("project", "Say which repositories a server guards (an admin)", add, set, list))
}

func (a *app) printToken(t ops.Token) {
	state := "made " + view.Clock(t.Created)
	if !t.Revoked.IsZero() {
		state = "revoked " + view.Clock(t.Revoked)
	}
	if t.Vendor != "" {
		state = "vendor " + t.Vendor + ", " + state
	}
	a.out.Line("%s  %s, %s in %s, %s", t.ID, a.out.Paint(view.Strong, t.Holder), t.Scope, cmp.Or(t.Project, "every project"), state)
}

func (a *app) tokenCommand() *cobra.Command {
	var o adminFlags
	var asked ops.Token
	create := &cobra.Command{Use: "create HOLDER --scope SCOPE --project NAME", Short: "Make a token, and print its secret once",
		Args: takes(1, 1),
		Long: "HOLDER is the identity: nobody reviews what any token with the same holder has authored.",
		RunE: a.administers(&o, func(ctx context.Context, admin ops.Admin, args []string) error {
			asked.Holder = args[0]
			t, err := admin.CreateToken(ctx, asked)
			if err != nil {
				return err
			}
			a.talk.Line("seconder: made the %s token %s for %s; its secret is shown only now", t.Scope, t.ID, t.Holder)
			return a.print(t, func() { a.out.Line("%s", t.Secret) })
		})}
	create.Flags().StringVar((*string)(&asked.Scope), "scope", "", "the `SCOPE`: author, reviewer, lead, person, hook or admin")
	create.Flags().StringVar(&asked.Project, "project", "", "the project's `NAME`; an admin has them all")
	create.Flags().StringVar(&asked.Vendor, "vendor", "",
		"the `MAKER` of the model that will use it, such as anthropic, openai or google")
	list := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Args: takes(0, 0),
		RunE: a.administers(&o, func(ctx context.Context, admin ops.Admin, _ []string) error {
			tokens, err := admin.Tokens(ctx)
			if err != nil {
				return err
			}
			return a.print(struct {
				Tokens []ops.Token `json:"tokens"`
			}{tokens}, func() {
				if len(tokens) == 0 {
					a.talk.Line("There is no token yet; make one with: seconder token create HOLDER --scope author --project NAME")
				}
				for _, t := range tokens {
					a.printToken(t)
				}
			})
		})}
	revoke := &cobra.Command{Use: "revoke ID", Short: "End a token at once", Args: takes(1, 1),
		RunE: a.administers(&o, func(ctx context.Context, admin ops.Admin, args []string) error {
			t, err := admin.RevokeToken(ctx, args[0])
			if err != nil {
				return err
			}
			return a.print(t, func() { a.printToken(t) })
		})}
	return o.bind(parent("token", "Say who may call a server, and for what (an admin)", create, list, revoke))
}

// client returns a connection to the server at the URL that the user typed, with the user's token.
func (a *app) client(typed string, plain bool) (*client.Client, error) {
	url, err := client.CleanURL(typed, plain)
	if err != nil {
		return nil, err
	}
	secret, err := a.readToken(url)
	if err != nil {
		return nil, err
	}
	secret = config.CleanSecret(secret)
	if secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("a token is one word of plain text; give it on stdin or in " + client.TokenVariable)
	}
	return &client.Client{URL: url, Secret: secret}, nil
}

// readToken takes a token from the environment, from stdin if that is no terminal, or else from the person at one.
func (a *app) readToken(url string) (string, error) {
	if secret := os.Getenv(client.TokenVariable); secret != "" {
		return secret, nil
	}
	if a.atKeyboard() {
		return caller.AskSecret("Token for " + url + ": ")
	}
	return a.readFile("-")
}
