package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"seconder/test/world"
)

type mcpArgs = map[string]any

// mcpClient speaks to a real seconder mcp, a line of JSON at a time.
type mcpClient struct {
	t    *testing.T
	w    *world.World
	job  *world.Job
	in   *os.File
	meta mcpArgs
	sent int
}

// mcpResult holds the promised fields of all tools' results.
type mcpResult struct {
	world.Decision
	Pending, Shortened             bool
	Next, Brief, Checkout, Outcome string
	Summary                        string
	Pages                          int
	Seat                           struct{ ID string }
	Items                          []struct {
		world.Decision
		Kind, Summary, Text string
	}

	text string
}

type mcpAnswer struct {
	ID     int
	Error  *struct{ Code int }
	Result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
	}
}

// startMCP starts a server outside any checkout. It keeps a person's terminal open.
func startMCP(t *testing.T, w *world.World, as *world.Actor) *mcpClient {
	t.Helper()
	pipe := filepath.Join(t.TempDir(), "in")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	return &mcpClient{t: t, w: w, in: in, job: as.In(w.Root).Start("/bin/sh", "-c", `exec seconder mcp 3<&0 <"$0"`, pipe)}
}

func connectMCP(t *testing.T, w *world.World, as *world.Actor, name string) *mcpClient {
	t.Helper()
	return startMCP(t, w, as).initialize(name)
}

// connectCodex cuts the server's environment and names the session in each call, as Codex does.
func connectCodex(t *testing.T, w *world.World, session string) *mcpClient {
	t.Helper()
	daemon := w.Agent("codex", session)
	daemon.Env = nil
	c := connectMCP(t, w, daemon, "codex-mcp-client")
	c.meta = mcpArgs{"sessionId": session, "threadId": "thread-of-" + session}
	return c
}

func (c *mcpClient) initialize(name string) *mcpClient {
	c.t.Helper()
	hello := mcpArgs{"protocolVersion": "2025-06-18", "capabilities": mcpArgs{}, "clientInfo": mcpArgs{"name": name, "version": "1"}}
	if a := c.await(c.request("initialize", hello)); a.Error != nil {
		c.t.Fatalf("initialize failed: %v", c.job.SoFar())
	}
	c.write(mcpArgs{"method": "notifications/initialized"})
	return c
}

func (c *mcpClient) write(message mcpArgs) {
	c.t.Helper()
	message["jsonrpc"] = "2.0"
	if err := json.NewEncoder(c.in).Encode(message); err != nil {
		c.t.Fatal(err)
	}
}

func (c *mcpClient) request(method string, params mcpArgs) int {
	c.sent++
	c.write(mcpArgs{"id": c.sent, "method": method, "params": params})
	return c.sent
}

// send starts a call on the world's checkout, unless args names another or, with nil, none.
func (c *mcpClient) send(tool string, args mcpArgs) int {
	all := mcpArgs{"checkout": c.w.Repo}
	maps.Copy(all, args)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return c.request("tools/call", mcpArgs{"name": tool, "arguments": all, "_meta": c.meta})
}

func (c *mcpClient) await(id int) (a mcpAnswer) {
	c.t.Helper()
	c.w.Until(fmt.Sprint("the answer to request ", id), func() bool {
		for line := range strings.Lines(c.job.SoFar().Stdout) {
			if a = (mcpAnswer{}); !strings.HasSuffix(line, "\n") {
				break
			} else if err := json.Unmarshal([]byte(line), &a); err != nil {
				c.t.Fatalf("stdout holds more than the protocol: %q", line)
			} else if a.ID == id {
				return true
			}
		}
		return false
	})
	return a
}

// result waits for a call that must succeed, within the size that every client takes.
func (c *mcpClient) result(id int) (r mcpResult) {
	c.t.Helper()
	a := c.await(id)
	if a.Error != nil || a.Result.IsError {
		c.t.Fatalf("call %d failed: %+v", id, a)
	}
	r.text = a.Result.Content[0].Text
	if err := json.Unmarshal(a.Result.StructuredContent, &r); err != nil || r.Next == "" || len(r.text) > 16_000 {
		c.t.Fatalf("want a typed result with a next step, in 16 kB; got %d bytes, %v: %.500s", len(r.text), err, r.text)
	}
	return r
}

func (c *mcpClient) call(tool string, args mcpArgs) mcpResult {
	c.t.Helper()
	return c.result(c.send(tool, args))
}

func (c *mcpClient) refused(tool string, args mcpArgs, says string) {
	c.t.Helper()
	if a := c.await(c.send(tool, args)); !a.Result.IsError || !strings.Contains(a.Result.Content[0].Text, says) {
		c.t.Fatalf("%s %v should be refused with %q, and gave %+v", tool, args, says, a.Result.Content)
	}
}

func (c *mcpClient) want(ok bool, what string, r mcpResult) {
	c.t.Helper()
	if !ok {
		c.t.Fatalf("want %s, got %.3000s", what, r.text)
	}
}
