package test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"seconder/test/world"
)

const (
	mcpFee   = "package shop\n\nfunc Fee(total, n int) int {\n\treturn total / n\n}\n"
	mcpSeats = "review: {by: [\"role:reviewer\"]}\n"
)

// mcpWorld returns an author who has committed fee.go.
func mcpWorld(t *testing.T, policy string) (*world.World, *world.Actor) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{Policy: policy})
	author.Commit(world.Files{"fee.go": mcpFee})
	return w, author
}

func approvalOf(r mcpResult) mcpArgs {
	return mcpArgs{"candidate": r.Candidate, "patch_id": r.Change.PatchID, "verdict": "approve", "risk": "low"}
}

func TestMCPServesTheSDKsClient(t *testing.T) {
	w, author := mcpWorld(t, "")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: author.Command("seconder", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../docs/reference/mcp.md")
	if err != nil {
		t.Fatal(err)
	}
	readOnly := map[string]bool{}
	for _, tool := range listed.Tools {
		readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
		var schema struct {
			Required   []string
			Properties map[string]struct{ Type, Description string }
		}
		text, _ := json.Marshal(tool.InputSchema)
		if err := json.Unmarshal(text, &schema); err != nil || slices.Contains(schema.Required, "checkout") == (tool.Name == "lane_council") || tool.OutputSchema == nil {
			t.Errorf("%s must require checkout unless it is the council, give each argument one type, and have a typed result: %v, %s", tool.Name, err, text)
		}
		for name, argument := range schema.Properties {
			if argument.Description == "" || !strings.Contains(string(manual), "`"+name+"`") {
				t.Errorf("%s of %s is missing from its description or from the manual", name, tool.Name)
			}
		}
		if !strings.Contains(session.InitializeResult().Instructions, tool.Name) {
			t.Errorf("the instructions leave out %s", tool.Name)
		}
	}
	want := map[string]bool{"submit_for_review": false, "review_status": true, "review_inbox": false, "review_candidate": true,
		"review_verdict": false, "dispose_finding": false, "waive_review": false, "lane_council": true}
	if !reflect.DeepEqual(readOnly, want) {
		t.Errorf("the tools, by whether they only read, are %v", readOnly)
	}
	if r, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "submit_for_review", Arguments: mcpArgs{"checkout": w.Repo}}); err != nil || r.IsError {
		t.Fatalf("submit: %+v, %v", r, err)
	}
	author.Status().Admitted("approved")
}

func TestMCPTakesInitializeAfterDiscover(t *testing.T) {
	w, author := mcpWorld(t, "")
	c := startMCP(t, w, author)
	for _, meta := range []mcpArgs{nil, {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": mcpArgs{}}} {
		if a := c.await(c.request("server/discover", mcpArgs{"_meta": meta})); a.Error == nil || a.Error.Code != -32601 {
			t.Fatalf("only the error -32601 is known to send every client on: %v", c.job.SoFar())
		}
	}
	r := c.initialize("claude-code").call("review_status", nil)
	c.want(slices.Equal(r.Rules(), []string{"no-review"}), "no-review", r)
	w.Reviewer("rev").WasCalled(0)
}

func TestMCPReadsOnlyTheCheckoutItIsGiven(t *testing.T) {
	w, author := mcpWorld(t, "")
	author.Git("worktree", "add", "-q", "-b", "other", w.Path("linked"), "origin/main")
	other := author.In(w.Path("linked"))
	other.Commit(world.Files{"sub/tax.go": "package sub\n"})
	c := connectMCP(t, w, author.With("GIT_DIR="+w.Repo+"/.git", "GIT_WORK_TREE="+w.Repo, "GIT_INDEX_FILE="+w.Repo+"/.git/index"), "claude-code")

	before := author.Run("seconder", "log", "--json").Exits(0).Stdout
	for says, checkout := range map[string]any{"checkout": nil, `"" is not an absolute`: "", `"shop" is not an absolute`: "shop",
		"not a git repository": w.Home, "is not a folder": w.Path("absent"), "no work tree": w.Remote} {
		c.refused("submit_for_review", mcpArgs{"checkout": checkout}, says)
	}
	c.refused("submit_for_review", mcpArgs{"range": "no-such-branch"}, "no-such-branch")
	c.refused("submit_for_review", mcpArgs{"seat": "someone-else"}, "seat")
	if _, err := os.Stat(w.Remote + "/seconder"); err == nil || author.Run("seconder", "log", "--json").Stdout != before {
		t.Fatal("a refused call stored something")
	}

	r := c.call("submit_for_review", mcpArgs{"checkout": w.Path("linked/sub"), "summary": "adds the tax", "evidence": "ran the tax test"})
	c.want(r.Admitted && r.Change.Checkout == w.Path("linked") && r.Change.Head == other.Git("rev-parse", "HEAD"), "the worktree's head, admitted", r)
	c.want(reflect.DeepEqual(r.Decision, other.Status().Decision()), "the decision that status prints", r)
	if prompt := w.Reviewer("rev").Calls()[0].Prompt(); !strings.Contains(prompt, "adds the tax") || !strings.Contains(prompt, "ran the tax test") {
		t.Fatal("the reviewer did not get the author's account")
	}
	author.Status().Held("no-review")
}

func TestMCPTakesTheCallThatAHoldPrints(t *testing.T) {
	w, author := mcpWorld(t, "")
	w.Write(w.Repo, world.Files{"tax.go": "package shop\n"})
	c := connectMCP(t, w, author, "claude-code")
	for _, flags := range [][]string{{"--dirty"}, {"origin/main..HEAD"}} {
		var held struct{ Reasons []struct{ Tool string } }
		author.Status(flags...).Held("no-review").JSON(&held)
		tool, text, _ := strings.Cut(held.Reasons[0].Tool, " ")
		var args mcpArgs
		if err := json.Unmarshal([]byte(text), &args); err != nil {
			t.Fatal(err)
		}
		c.call(tool, args)
		author.Status(flags...).Admitted("approved")
	}
}

func TestMCPWaitsCanEndWhileTheReviewGoesOn(t *testing.T) {
	w, author := mcpWorld(t, "")
	w.Reviewer("rev").Will(world.Answer{WaitFor: w.Path("go")})
	c := connectMCP(t, w, author, "claude-code")
	for _, seconds := range []int{0, -1, 1} {
		r := c.call("submit_for_review", mcpArgs{"wait_seconds": seconds})
		c.want(r.Pending && !r.Admitted && strings.Contains(r.Next, "submit_for_review again"), "a pending result", r)
	}

	cancelled, kept := c.send("submit_for_review", nil), c.send("submit_for_review", nil)
	r := c.call("review_status", nil)
	c.want(!r.Admitted, "an answer while other calls wait", r)
	c.write(mcpArgs{"method": "notifications/cancelled", "params": mcpArgs{"requestId": cancelled}})

	// A wait that ran its course would have printed a pending result.
	for _, end := range []func(*mcpClient){func(c *mcpClient) { c.in.Close() }, func(c *mcpClient) { c.job.Signal(syscall.SIGTERM) }} {
		ended := connectMCP(t, w, author, "claude-code")
		ended.send("submit_for_review", nil)
		ended.call("review_status", nil)
		if end(ended); strings.Contains(ended.job.Wait().Exits(0).Stdout, `"pending":true`) {
			t.Fatal("the server waited on after it was told to end")
		}
	}

	w.Write(w.Root, world.Files{"go": ""})
	r = c.result(kept)
	c.want(r.Admitted && !r.Pending, "the approval", r)
	w.Reviewer("rev").WasCalled(1)
	for line := range strings.Lines(c.job.SoFar().Stdout) {
		if strings.Contains(line, fmt.Sprintf(`"id":%d,`, cancelled)) && strings.Contains(line, "structuredContent") {
			t.Fatalf("the cancelled call ran to its end: %s", line)
		}
	}
}

func TestMCPAFailedReviewIsNotPending(t *testing.T) {
	w, author := mcpWorld(t, "")
	w.Reviewer("rev").Will(world.Answer{Fault: "exit"})
	c := connectMCP(t, w, author, "claude-code")
	r := c.call("submit_for_review", nil)
	c.want(!r.Pending && !r.Admitted && slices.Contains(r.Rules(), "review-failed"), "review-failed", r)
}

func TestMCPCarriesAWholeReview(t *testing.T) {
	w, shell := mcpWorld(t, mcpSeats)
	author, reviewer := connectMCP(t, w, shell, "claude-code"), connectCodex(t, w, "reviewer")
	r := reviewer.call("review_inbox", mcpArgs{"role": "reviewer", "wait_seconds": 1})
	reviewer.want(r.Pending && r.Seat.ID != "" && r.Checkout == w.Repo, "a seat and an empty wait", r)

	asked, waiting := reviewer.send("review_inbox", mcpArgs{"wait_seconds": 40}), author.send("submit_for_review", mcpArgs{"summary": "shares the fee"})
	r = reviewer.result(asked)
	reviewer.want(len(r.Items) == 1 && r.Items[0].Kind == "review" && r.Items[0].Summary == "shares the fee", "the packet", r)
	change := r.Items[0].Change
	read := reviewer.call("review_candidate", mcpArgs{"candidate": r.Items[0].Candidate})
	reviewer.want(strings.Contains(read.Brief, "+\treturn total / n") && reflect.DeepEqual(read.Change, change), "the patch", read)

	no := approvalOf(read)
	no["verdict"], no["findings"] = "changes", []mcpArgs{{"file": "fee.go", "quote": "total % n", "problem": "n can be 0"}}
	reviewer.refused("review_verdict", no, "is not in the change")
	no["patch_id"], no["findings"] = strings.Repeat("0", 40), []mcpArgs{{"file": "fee.go", "quote": "total / n", "problem": "n can be 0"}}
	reviewer.refused("review_verdict", no, "is not the patch id")
	no["patch_id"] = change.PatchID
	r = reviewer.call("review_verdict", no)
	reviewer.want(r.Outcome == "changes" && reflect.DeepEqual(r.Change, change), "the rejection, with its change", r)

	r = author.result(waiting)
	author.want(!r.Pending && r.Needs == "author" && len(r.Findings) == 1 && reflect.DeepEqual(r.Change, change), "the finding", r)
	author.refused("dispose_finding", mcpArgs{"finding": r.Findings[0].ID}, "give wrong")
	r = author.call("dispose_finding", mcpArgs{"finding": r.Findings[0].ID, "wrong": "the only caller passes 2"})
	author.want(!r.Admitted && r.Findings[0].State == "disposed" && strings.Contains(r.Next, "submit_for_review"), "a disposal that admits nothing", r)

	waiting = author.send("submit_for_review", nil)
	reviewer.call("review_inbox", mcpArgs{"wait_seconds": 40})
	reviewer.call("review_verdict", approvalOf(read))
	r = author.result(waiting)
	author.want(r.Admitted, "the approval", r)
	shell.Push().Exits(0)
	r = author.call("review_status", mcpArgs{"candidate": read.Candidate})
	author.want(strings.Contains(r.Next, "has landed"), "word that it landed", r)
	r = reviewer.call("review_inbox", mcpArgs{"leave": true})
	reviewer.want(r.Seat.ID == "", "no seat", r)
}

func TestMCPGivesTheSeatOfTheSessionsShell(t *testing.T) {
	w, _ := mcpWorld(t, mcpSeats)
	for _, kind := range []string{"claude", "codex", "gemini", "copilot", "opencode"} {
		shell := w.Agent(kind, "session-of-"+kind)
		var joined struct{ ID string }
		shell.Run("seconder", "seat", "join", "--json").Exits(0).JSON(&joined)
		c := connectCodex(t, w, "session-of-codex")
		if kind != "codex" {
			c = connectMCP(t, w, shell, kind)
		}
		r := c.call("review_inbox", nil)
		c.want(r.Seat.ID == joined.ID && strings.Contains(r.Next, "no review comes"), kind+"'s seat "+joined.ID, r)
	}
}

func TestMCPAnyCallRenewsALease(t *testing.T) {
	w, author := mcpWorld(t, mcpSeats)
	// A lease that names no daemon is due for renewal as soon as one calls.
	if out, err := w.Agent("codex", "reviewer").Command("seconder", "seat", "join").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var before, after struct{ Seats []struct{ Until time.Time } }
	author.Run("seconder", "seat", "list", "--json").JSON(&before)
	connectCodex(t, w, "reviewer").call("review_status", nil)
	if author.Run("seconder", "seat", "list", "--json").JSON(&after); !after.Seats[0].Until.After(before.Seats[0].Until) {
		t.Fatalf("the lease went from %v to %v", before, after)
	}
}

func TestMCPNobodySecondsTheirOwnChange(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{Policy: mcpSeats})
	shell := w.Agent("codex", "writer")
	shell.Commit(world.Files{"fee.go": mcpFee})
	submitter := connectMCP(t, w, w.Agent("claude", "submitter"), "claude-code")
	r := submitter.call("submit_for_review", mcpArgs{"wait_seconds": 0})
	submitter.want(!r.Pending && strings.Contains(r.text, "seat join"), "word that no seat can take it", r)

	fromShell := connectMCP(t, w, shell, "codex-mcp-client")
	fromShell.meta, submitter.meta = mcpArgs{"sessionId": "another"}, mcpArgs{"sessionId": "a third"}
	for _, c := range []*mcpClient{connectCodex(t, w, "writer"), fromShell, submitter} {
		c.call("review_inbox", mcpArgs{"role": "reviewer"})
		c.refused("review_verdict", approvalOf(r), "you wrote this change")
	}
	nameless := connectCodex(t, w, "writer")
	nameless.meta = nil
	nameless.refused("review_verdict", approvalOf(r), "names no session")
	shell.Status().Held()
}

func TestMCPIsNeverAPerson(t *testing.T) {
	w, author := mcpWorld(t, "")
	w.Reviewer("rev").Will(world.Rejection("fee.go", "total / n"))
	c := connectMCP(t, w, w.Person(), "some-editor")
	r := c.call("submit_for_review", nil)
	c.refused("waive_review", mcpArgs{"candidate": r.Candidate, "reason": "urgent"}, "some-editor")
	c.refused("review_inbox", mcpArgs{"role": "reviewer"}, "plain process")
	c.refused("review_verdict", approvalOf(r), "plain process")
	// A person's disposal would count as an approval.
	c.call("dispose_finding", mcpArgs{"finding": r.Findings[0].ID, "wrong": "n is never 0"})
	author.Status().Held()
}

func TestMCPOnlyALeadWaives(t *testing.T) {
	w, author := mcpWorld(t, "")
	w.Reviewer("rev").Will(world.Rejection("fee.go", "total / n"))
	waiver := mcpArgs{"candidate": author.Review().Held().Decision().Candidate, "reason": "the release is due"}
	lead := connectCodex(t, w, "lead")
	lead.refused("review_inbox", mcpArgs{"role": "lead"}, "only a person makes a lead")
	id := lead.call("review_inbox", mcpArgs{"role": "helper"}).Seat.ID
	lead.refused("waive_review", waiver, "only a person")
	w.Person().Run("seconder", "seat", "grant", id, "--role", "lead").Exits(0)
	lead.refused("waive_review", mcpArgs{"candidate": waiver["candidate"], "reason": " "}, "a reason")
	r := lead.call("waive_review", waiver)
	lead.want(reflect.DeepEqual(r.Decision, author.Status().Admitted("waived").Decision()), "the waived decision", r)
	w.Person().Run("seconder", "inbox").Says("the release is due")
}

func TestMCPResultsStaySmallAndTheBriefStaysWhole(t *testing.T) {
	w, shell := mcpWorld(t, mcpSeats)
	files, findings := world.Files{"long.txt": strings.Repeat("<é\"", 9000) + "\n"}, []mcpArgs{}
	for n := range 300 {
		name, line := fmt.Sprintf("a/rather/long/path/to/the/file/number%d.go", n), fmt.Sprintf("const fee%d = 1", n)
		files[name] = line + "\n"
		findings = append(findings, mcpArgs{"file": name, "quote": line, "problem": strings.Repeat("wrong ", 400), "severity": "note"})
	}
	findings[299]["severity"] = "blocking"
	shell.Commit(files)
	author, reviewer := connectMCP(t, w, shell, "claude-code"), connectCodex(t, w, "reviewer")
	reviewer.call("review_inbox", mcpArgs{"role": "reviewer"})
	r := author.call("submit_for_review", mcpArgs{"wait_seconds": 0, "summary": strings.Repeat("much ", 9000)})
	listed := reviewer.call("review_inbox", nil)
	reviewer.want(listed.Shortened && len(listed.Items) == 1, "a shortened packet", listed)

	var brief string
	page, pages := 1, 1
	for ; page <= pages; page++ {
		read := reviewer.call("review_candidate", mcpArgs{"candidate": r.Candidate, "page": page})
		brief, pages = brief+read.Brief, read.Pages
	}
	var whole struct{ Brief string }
	if shell.Run("seconder", "show", r.Candidate, "--brief", "--json").Exits(0).JSON(&whole); brief != whole.Brief {
		t.Fatalf("%d pages join up to %d bytes, and the brief has %d", pages, len(brief), len(whole.Brief))
	}
	reviewer.refused("review_candidate", mcpArgs{"candidate": r.Candidate, "page": page}, "has no page")
	reviewer.refused("review_candidate", mcpArgs{"candidate": "c0000"}, "there is no candidate")

	no := approvalOf(r)
	no["findings"] = findings
	reviewer.call("review_verdict", no)
	r = author.call("review_status", nil)
	author.want(r.Shortened && !r.Admitted && r.Findings[0].Quote == "const fee299 = 1", "the blocking finding first", r)
}

func TestMCPIsRefusedInsideALaunchedReviewer(t *testing.T) {
	w, author := mcpWorld(t, "")
	w.Reviewer("rev").Will(world.Answer{Run: "SECONDER_REVIEWER= seconder mcp </dev/null"})
	author.Review().Admitted("approved")
	if said := w.Reviewer("rev").Calls()[0].Read("output"); !strings.Contains(said, "you are the reviewer") {
		t.Fatalf("seconder mcp said %q", said)
	}
}
