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
	}
	if err != nil {
		return "", err
	}
	if repo.Root == "" {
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

// add registers a tool, whose work gets a resolved checkout, its caller and a deadline.
func add[In interface{ path() string }, Out any](s *sdk.Server, work func(context.Context, call, In) (Out, error), tool *sdk.Tool) {
	tool.InputSchema = inputSchema[In]()
	sdk.AddTool(s, tool, func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		ctx, cancel := context.WithTimeout(ctx, longestCall)
		defer cancel()
		var none Out
		c, err := newCall(ctx, req, in.path())
		if err != nil {
			return nil, none, explain(ctx, err)
		}
		c.renew(ctx)
		out, err := work(ctx, c, in)
		if err != nil {
			return nil, none, explain(ctx, err)
		}
		return nil, out, nil
	})
}

func newCall(ctx context.Context, req *sdk.CallToolRequest, checkout string) (call, error) {
	began := time.Now()
	who, err := caller.OfClient(clientOf(req))
	if err != nil {
		return call{}, err
	}
	dir, err := root(ctx, checkout)
	if err != nil {
		return call{}, err
	}
	return call{root: dir, caller: who, began: began}, nil
}

// explain returns the error that the client is told: that the call ran out of time, or else err within the budget.
func explain(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("this call was stopped after %s, before its client would give up; a review that it started goes on, "+
			"so call again, or run the seconder command in a shell", longestCall)
	}
	return fitError(err)
}

func clientOf(req *sdk.CallToolRequest) caller.Client {
	var c caller.Client
	if info := req.ClientInfo(); info != nil {
		c.Name = info.Name
	}
	c.Session, _ = req.Params.Meta["sessionId"].(string)
	c.Thread, _ = req.Params.Meta["threadId"].(string)
	return c
}

func (c call) open(ctx context.Context, access desk.Access) (*workspace.Workspace, error) {
	w, err := workspace.Open(ctx, c.root, access)
	if err != nil {
		return nil, err
	}
	w.Caller = c.caller
	return w, nil
}

// writer opens the checkout for work that cannot do without the ledger.
func (c call) writer(ctx context.Context) (*workspace.Workspace, error) {
	w, err := c.open(ctx, desk.Create)
	if err != nil {
		return nil, err
	}
	if err := w.Writable(); err != nil {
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
	w, err := c.open(ctx, desk.Write)
	if err != nil {
		return
	}
	defer w.Close()
	if err := w.Writable(); err != nil {
		return
	}
	_, _ = ops.Attend.Call(ctx, w, ops.Seq{Seq: 0})
}

// wait returns what is left of a wait that began with the call. It is never negative, which would mean for ever.
func (c call) wait(seconds int) time.Duration {
	asked := time.Duration(min(max(seconds, 0), int(longestWait/time.Second))) * time.Second
	return max(asked-time.Since(c.began), 0)
}
