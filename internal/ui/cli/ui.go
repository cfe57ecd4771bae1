package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"seconder/internal/clone/uilock"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/server/api"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
	"seconder/internal/ui/web"
)

// uiFlags say how the page is opened.
type uiFlags struct {
	port   uint16
	noOpen bool
}

func (f *uiFlags) bind(cmd *cobra.Command) {
	cmd.Flags().Uint16Var(&f.port, "port", 0, "listen on this `PORT` of loopback; by default any that is free")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "only print the link, and start no browser")
}

// uiResult is what ui prints.
type uiResult struct {
	URL string `json:"url"`
}

func (a *app) uiCommand() *cobra.Command {
	var flags uiFlags
	cmd := &cobra.Command{
		Use: "ui [CANDIDATE]", Short: "Open a page to read changes and decide on them", Args: takes(0, 1),
		Long: "Serves the page on loopback until it is interrupted. Its link lets in one browser, which then acts as you.\n" +
			"In a clone that is logged in to a server, it gives the address of the server's page.",
		PreRunE: func(*cobra.Command, []string) error { return desk.RequirePerson(caller.Current(), "open the page") },
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			candidate := first(args)
			if candidate != "" {
				c, err := ops.Candidate.Call(ctx, w, ops.ID{ID: candidate})
				if err != nil {
					return err
				}
				candidate = c.ID
			}
			if w.Server != nil {
				return a.offerLink(w.Server.URL+web.ChangePath(w.Server.Project, candidate), flags)
			}
			if _, err := w.Target(ctx); err != nil {
				return err
			}
			err := confirm(ctx, "Open the page?", func(p *view.Printer) {
				p.Line("The browser that first opens its link can clear, waive and hold changes in %s as you.", w.Home())
			})
			if err != nil {
				return err
			}
			return a.servePage(ctx, w, candidate, flags)
		}),
	}
	flags.bind(cmd)
	return cmd
}

// servePage serves a clone's page until the context ends.
func (a *app) servePage(ctx context.Context, w *workspace.Workspace, candidate string, flags uiFlags) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(flags.port))))
	if err != nil {
		return fmt.Errorf("%w; give another --port, or none", err)
	}
	defer listener.Close()
	address := "http://" + listener.Addr().String()
	site, link, err := web.ForClone(w, address, candidate)
	if err != nil {
		return err
	}
	defer uilock.Announce(workspace.StateDir(w.Repo), address)()
	mux := http.NewServeMux()
	site.Mount(mux)
	if err := a.offerLink(link, flags); err != nil {
		return err
	}
	a.talk.Line("The link works once. Press Ctrl-C to close the page.")
	return api.Serve(ctx, listener, mux, slog.New(slog.DiscardHandler), time.Second)
}

func (a *app) offerLink(link string, flags uiFlags) error {
	// With no desktop, a browser would take over the terminal and spend the link.
	desktop := runtime.GOOS == "darwin" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	if desktop && !flags.noOpen && !a.json {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(link) }() // The printed link remains.
	}
	return a.print(uiResult{link}, func() { a.out.Block("", link) })
}
