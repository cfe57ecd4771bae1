package mcp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
)

// The least patient client gives up after 60 s. The gaps are for the work that follows a wait, and for git to end.
const (
	longestWait = 40 * time.Second
	longestCall = 52 * time.Second
)

// checkoutArg is the argument that every tool has.
type checkoutArg struct {
	Checkout string `json:"checkout" jsonschema:"The absolute path of the git work tree that you are working in, or of a folder in it. In a linked worktree, give that worktree's path."`
}

func (p checkoutArg) path() string { return p.Checkout }

// root resolves the checkout before anything is opened for writing.
func root(ctx context.Context, checkout string) (string, error) {
	const cure = "give checkout as the absolute path that git rev-parse --show-toplevel prints where you work"
	if !filepath.IsAbs(checkout) {
		return "", fmt.Errorf("%.200q is not an absolute path; %s", checkout, cure)
	}
	repo, err := git.Open(ctx, checkout)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		return "", fmt.Errorf("%s: %w; %s", checkout, refusal, cure)
	} else if err != nil {
		return "", err
	} else if repo.Root == "" {
		return "", fmt.Errorf("%s is in no work tree; %s", checkout, cure)
	}
	return repo.Root, nil
}

// call is one use of a tool. Calls share nothing, so any number can run at once.
type call struct {
	root   string
	caller record.Caller
	began  time.Time
}

// add registers a tool, whose work gets a resolved checkout, the caller's seat and a deadline.
func add[In interface{ path() string }, Out any](s *sdk.Server, work func(context.Context, call, In) (Out, error), tool *sdk.Tool) {
	tool.InputSchema = inputSchema[In]()
	sdk.AddTool(s, tool, func(ctx context.Context, req *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		ctx, cancel := context.WithTimeout(ctx, longestCall)
		defer cancel()
		c := call{began: time.Now()}
		if c.caller, err = caller.OfClient(clientOf(req)); err == nil {
			c.root, err = root(ctx, in.path())
		}
		if err == nil {
			c.renew(ctx)
			out, err = work(ctx, c, in)
		}
		switch {
		case err == nil:
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			err = fmt.Errorf("this call was stopped after %s, before its client would give up; a review that it started goes on, so call again, or run the seconder command in a shell", longestCall)
		default:
			err = fitError(err)
		}
		return nil, out, err
	})
}

func clientOf(req *sdk.CallToolRequest) (c caller.Client) {
	if info := req.ClientInfo(); info != nil {
		c.Name = info.Name
	}
	c.Session, _ = req.Params.Meta["sessionId"].(string)
	c.Thread, _ = req.Params.Meta["threadId"].(string)
	return c
}

func (c call) open(ctx context.Context, access desk.Access) (*workspace.Workspace, error) {
	w, err := workspace.Open(ctx, c.root, access)
	if err == nil {
		w.Caller = c.caller
	}
	return w, err
}

// writer opens the checkout for work that cannot do without the ledger.
func (c call) writer(ctx context.Context) (*workspace.Workspace, error) {
	w, err := c.open(ctx, desk.Create)
	if err != nil {
		return nil, err
	} else if err := w.Writable(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// renew keeps a seat live that has only its lease to show for it. The call does not depend on that.
func (c call) renew(ctx context.Context) {
	if c.caller.Kind != record.CallerAgent || c.caller.Process.Known() {
		return
	}
	if w, err := c.open(ctx, desk.Write); err == nil {
		defer w.Close()
		if w.Writable() == nil {
			_, _ = ops.Attend.Call(ctx, w, ops.Seq{Seq: 0})
		}
	}
}

// wait returns what is left of a wait that began with the call. It is never negative, which would mean for ever.
func (c call) wait(seconds int) time.Duration {
	asked := time.Duration(min(max(seconds, 0), int(longestWait/time.Second))) * time.Second
	return max(asked-time.Since(c.began), 0)
}
