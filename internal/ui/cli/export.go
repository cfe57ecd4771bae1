package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/backup"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/archive"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
)

// ledgerFlags holds the flags that say whose ledger is exported, or imported to. With none, the clone's ledger is meant.
type ledgerFlags struct {
	adminFlags
	project string
}

func (m *ledgerFlags) bind(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&m.project, "project", "", "work on the server's project `NAME`, and not on this clone's")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if m.project == "" && m.server+m.Database != "" {
			return errors.New("--server and --database need the project; give --project NAME, from seconder project list")
		}
		if m.server != "" && m.Database != "" {
			return errTwoWays
		}
		return nil
	}
	return m.adminFlags.bind(cmd)
}

// atDatabase works as an admin, which whoever can write to the database is.
func (m *ledgerFlags) atDatabase(ctx context.Context, do func(*desk.Desk, record.Caller) error) error {
	t, err := m.open(ctx)
	if err != nil {
		return err
	}
	defer t.Close()
	v, err := t.Open(ctx, ops.Token{Holder: cmp.Or(caller.Current().User, "an admin"), Scope: record.ScopeAdmin}, m.project)
	if err != nil {
		return err
	}
	defer v.Close()
	return do(v.Desk, v.Caller)
}

func (a *app) export(cmd *cobra.Command, m *ledgerFlags, local bool, to io.Writer) error {
	switch {
	case m.server != "":
		conn, err := a.client(m.server, m.plain)
		if err != nil {
			return err
		}
		conn.Project = m.project
		return conn.Export(cmd.Context(), to)
	case m.project != "":
		return m.atDatabase(cmd.Context(), func(d *desk.Desk, _ record.Caller) error { return backup.Keeper{Desk: d}.Export(cmd.Context(), to) })
	}
	return a.reads(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
		return w.Export(ctx, local, to)
	})(cmd, nil)
}

// checked copies an export as it is written, and fails unless import would take it.
func checked(to io.Writer, export func(io.Writer) error) (archive.Summary, error) {
	from, pipe := io.Pipe()
	var writing sync.WaitGroup
	defer writing.Wait()
	defer from.Close()
	writing.Go(func() { pipe.CloseWithError(export(pipe)) })
	return archive.Check(io.TeeReader(from, to))
}

func (a *app) exportCommand() *cobra.Command {
	var m ledgerFlags
	var local bool
	cmd := &cobra.Command{
		Use: "export [FILE]", Short: "Write the whole ledger to a file, or to stdout", Args: takes(0, 1),
		Long: "Writes every record with its patches, prompts, replies and git objects, and no token.\n" +
			"In a clone that is logged in, that is the ledger of the server's project.",
		RunE: func(cmd *cobra.Command, args []string) error {
			export := func(to io.Writer) error { return a.export(cmd, &m, local, to) }
			name := first(args)
			if name == "" && a.out.Terminal() {
				return errors.New("an export is too long for a terminal; name a file: seconder export FILE")
			}
			if name == "" || name == "-" {
				_, err := checked(a.stdout, export)
				return err
			}
			wrote, err := a.exportToFile(name, export)
			if err != nil {
				return err
			}
			return a.print(wrote, func() {
				a.out.Line("Exported %s, %s and %s of a %s to %s.",
					view.Count(wrote.Records, "record"), view.Count(wrote.Texts, "text"), view.Count(wrote.Packs, "pack"),
					wrote.From, args[0])
			})
		},
	}
	cmd.Flags().BoolVar(&local, "local", false, "in a clone that is logged in, write the ledger that it kept before")
	m.bind(cmd).MarkFlagsMutuallyExclusive("local", "project")
	return cmd
}

// exportToFile replaces the named file only with an export that is whole.
func (a *app) exportToFile(name string, export func(io.Writer) error) (archive.Summary, error) {
	path := a.fileAt(name)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return archive.Summary{}, fmt.Errorf("%s is not a plain file; name one, or redirect the output of seconder export", name)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		cause := cmp.Or(errors.Unwrap(err), err)
		return archive.Summary{}, fmt.Errorf("cannot write %s: %w; name a file in a folder that you may write to", name, cause)
	}
	defer file.Cleanup() //nolint:errcheck // It only removes a draft.
	wrote, err := checked(file, export)
	if err != nil {
		return archive.Summary{}, err
	}
	return wrote, file.CloseAtomicallyReplace()
}

func (a *app) receive(name string) (*archive.File, error) {
	if name == "-" {
		return archive.Receive(a.stdin)
	}
	file, err := os.Open(a.fileAt(name))
	if err != nil {
		return nil, fmt.Errorf("%w; name a file that seconder export wrote", err)
	}
	defer file.Close()
	return archive.Receive(file)
}

// takeIn imports a file into the ledger that the flags name.
func (a *app) takeIn(cmd *cobra.Command, m *ledgerFlags, file *archive.File, restore bool) (backup.Imported, error) {
	send := func(url, project string, plain bool) (backup.Imported, error) {
		conn, err := a.client(url, plain)
		if err != nil {
			return backup.Imported{}, fmt.Errorf("an import to a server needs an admin's token: %w", err)
		}
		conn.Project = project
		return conn.Import(cmd.Context(), file, restore)
	}
	if m.server != "" {
		return send(m.server, m.project, m.plain)
	}
	var done backup.Imported
	if m.project != "" {
		err := m.atDatabase(cmd.Context(), func(d *desk.Desk, by record.Caller) error {
			var err error
			done, err = backup.Keeper{Desk: d}.Import(cmd.Context(), by, backup.Import{File: file, Restore: restore})
			return err
		})
		return done, err
	}
	intoClone := a.writes(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
		var err error
		if w.Server != nil {
			done, err = send(w.Server.URL, w.Server.Project, true) // The URL was accepted at login.
			return err
		}
		done, err = w.Import(ctx, file, restore)
		return err
	})
	err := intoClone(cmd, nil)
	return done, err
}

func (a *app) importCommand() *cobra.Command {
	var m ledgerFlags
	var restore bool
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Take in an export (not for an agent; on a server, an admin)", Args: takes(1, 1),
		Long: "A clone with no records yet gets them all back, and decides as the first did. Anywhere else they\n" +
			"arrive as history, which log, show and evidence find and which admits nothing. FILE can be - for stdin.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := backup.MayImport(caller.Current()); err != nil {
				return err
			}
			file, err := a.receive(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			done, err := a.takeIn(cmd, &m, file, restore)
			if err != nil {
				return err
			}
			return a.print(done, func() { a.printImported(done) })
		},
	}
	cmd.Flags().BoolVar(&restore, "restore", false,
		"make the records count, or refuse: for a server's export, into a project with no candidate yet")
	return m.bind(cmd)
}

func (a *app) printImported(done backup.Imported) {
	switch {
	case done.Added == 0:
		a.out.Line("Nothing was added: the ledger has every record of the export.")
	case done.Restored:
		a.out.Line("Restored %s, which count as they did before.", view.Count(done.Added, "record"))
	default:
		a.out.Line("Added %s as history, which admits nothing; read it with: seconder log", view.Count(done.Added, "record"))
		a.out.Line("Only a clone with no records, or a server's new project with --restore, gets an export back whole.")
	}
}
