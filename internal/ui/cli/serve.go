package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"seconder/internal/server"
	"seconder/internal/server/api"
	"seconder/internal/sys/config"
	"seconder/internal/sys/private"
	"seconder/internal/ui/web"
)

// databaseVariable keeps a database's password off the command line.
const databaseVariable = "SECONDER_DATABASE"

// site holds the flags that say where a team's state is.
type site struct {
	server.Options
	reviews int
	grace   time.Duration
}

func (s *site) bind(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&s.Database, "database", "", "a postgres:// `URL`, or a SQLite file; by default "+
		databaseVariable+", or else ~/.local/share/seconder/server.db")
}

func (s *site) bindWork(cmd *cobra.Command) {
	s.bind(cmd)
	cmd.Flags().StringVar(&s.Cache, "cache", "",
		"the `FOLDER` for git objects, which can be lost; by default ~/.cache/seconder/server")
	cmd.Flags().StringVar(&s.URL, "url", "", "the `URL` at which people reach the server, for its page and for links to that")
	cmd.Flags().IntVar(&s.reviews, "reviews", 4, "run up to `N` reviews at once")
	cmd.Flags().DurationVar(&s.grace, "grace", 30*time.Second, "the `DURATION` that work under way gets to finish at shutdown")
}

// open opens the server's records. The server logs JSON lines to stderr.
func (s *site) open(ctx context.Context) (*server.Server, error) {
	o := s.Options
	o.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	o.Database = cmp.Or(o.Database, os.Getenv(databaseVariable))
	if o.Database == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, errors.New("HOME is not set, so the database has no usual place; give --database")
		}
		data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
		o.Database = filepath.Join(data, "seconder", "server.db")
		if err := private.Restrict(filepath.Dir(o.Database)); err != nil {
			o.Log.Warn("other users can read the data folder", "error", err)
		}
	}
	if o.Cache == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, errors.New("HOME is not set, so the cache has no usual place; give --cache")
		}
		o.Cache = filepath.Join(cache, "seconder", "server")
	}
	return server.Open(ctx, o)
}

// origin returns the scheme and the host of a URL, and whether it is an HTTP address with nothing more.
func origin(typed string) (string, bool) {
	u, err := url.Parse(typed)
	if err != nil {
		return "", false
	}
	if (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" {
		return "", false
	}
	bare := u.Scheme + "://" + u.Host
	return bare, strings.EqualFold(bare, strings.TrimSuffix(typed, "/"))
}

// work opens the server for a process that runs reviews, and refuses a configuration that would fail them all.
func (s *site) work(ctx context.Context) (*server.Server, error) {
	if s.reviews < 0 || s.reviews > 1000 {
		return nil, errors.New("--reviews takes a number from 0 to 1000; see --help")
	}
	if s.URL != "" {
		bare, ok := origin(s.URL)
		if !ok {
			return nil, fmt.Errorf("--url takes a scheme and a host with no path, "+
				"such as https://seconder.example.com, and got %q", s.URL)
		}
		s.URL = bare
	}
	cfg, err := config.Load()
	if err != nil {
		return nil, err
	}
	s.Pages = cfg.Pages
	return s.open(ctx)
}

func (a *app) serveCommand() *cobra.Command {
	var s site
	var door api.Door
	var rate float64
	cmd := &cobra.Command{
		Use: "serve", Short: "Keep a team's reviews and records out of their authors' reach", Args: takes(0, 0),
		Long: "With no flag it listens on loopback, keeps everything in one SQLite file, and runs the reviewers of\n" +
			"this user's configuration. With --reviews 0 it leaves them to seconder worker.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if rate <= 0 {
				return errors.New("--rate takes a number above 0; see seconder serve --help")
			}
			listener, address, err := door.Listen()
			if err != nil {
				return err
			}
			defer listener.Close()
			t, err := s.work(cmd.Context())
			if err != nil {
				return err
			}
			defer t.Close()
			group, ctx := errgroup.WithContext(cmd.Context())
			handler := api.New(ctx, t, rate)
			web.ForTeam(t, address).Mount(handler.ServeMux)
			if err := driveProjects(ctx, group, t, handler); err != nil {
				return err
			}
			t.Log.Info("serving", "url", address, "database", t.Name(), "reviews", s.reviews, "version", version())
			group.Go(func() error { t.Listen(ctx); return nil })
			group.Go(func() error { t.Answer(ctx); return nil })
			group.Go(func() error { return t.Work(ctx, s.reviews, s.grace) })
			group.Go(func() error { return api.Serve(ctx, listener, handler, t.Log, s.grace) })
			return group.Wait()
		},
	}
	s.bindWork(cmd)
	cmd.Flags().StringVar(&door.Address, "listen", "127.0.0.1:7413", "the `HOST:PORT` to listen on")
	cmd.Flags().StringVar(&door.Cert, "tls-cert", "", "the PEM `FILE` with the certificate and its chain")
	cmd.Flags().StringVar(&door.Key, "tls-key", "", "the PEM `FILE` with its key")
	cmd.Flags().BoolVar(&door.Plain, "plain-http", false, "listen beyond loopback without TLS, as behind a proxy")
	cmd.Flags().Float64Var(&rate, "rate", 50, "let one token make `N` requests a second")
	return cmd
}
