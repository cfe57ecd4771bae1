package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"seconder/internal/council"
	"seconder/internal/ui/view"
)

type councilInput struct {
	Plan         json.RawMessage `json:"plan,omitempty" jsonschema:"One lane packet, or {\"lanes\": [packet, ...]}. Give this or file."`
	File         string          `json:"file,omitempty" jsonschema:"The absolute path of a JSON file that holds the plan."`
	Checkout     string          `json:"checkout,omitempty" jsonschema:"Needed only as the absolute path of the folder that a relative file is in."`
	Mode         council.Mode    `json:"mode,omitempty" jsonschema:"The mode of every lane. Leave it out to take each packet's own."`
	ValidateOnly bool            `json:"validate_only,omitempty" jsonschema:"Check the format, ids, branches and scopes, and take no stances."`
}

// judged is the command's envelope, with counts that stay whole when the lists are cut.
type judged struct {
	OK        bool              `json:"ok" jsonschema:"The plan is valid. Its lanes may still be held or rejected."`
	Errors    []string          `json:"errors"`
	Resolved  *council.Resolved `json:"resolved,omitempty"`
	Lanes     *int              `json:"lanes,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
	Council   *council.Council  `json:"council,omitempty"`
	Counts    *laneCounts       `json:"counts,omitempty"`
	Next      string            `json:"next" jsonschema:"What to do now."`
	Shortened bool              `json:"shortened,omitempty" jsonschema:"Only the first objections and ids are listed. The command seconder council prints all of them."`
}

type laneCounts struct {
	Pass         int `json:"pass"`
	Hold         int `json:"hold"`
	Reject       int `json:"reject"`
	NotEvaluated int `json:"notEvaluated"`
}

// addCouncil registers the one tool that needs neither a checkout nor a seat.
func addCouncil(s *sdk.Server, tool *sdk.Tool) {
	tool.InputSchema = inputSchema[councilInput]()
	sdk.AddTool(s, tool, func(_ context.Context, _ *sdk.CallToolRequest, in councilInput) (*sdk.CallToolResult, judged, error) {
		out, err := judge(in)
		if err != nil {
			err = fitError(err)
		}
		return nil, out, err
	})
}

func judge(in councilInput) (judged, error) {
	plan, err := in.read()
	if err != nil {
		return judged{}, err
	}
	r, err := council.Check(plan, council.Options{Mode: in.Mode, ValidateOnly: in.ValidateOnly})
	if err != nil {
		return judged{}, err
	}
	out := judged{OK: r.OK, Errors: r.Errors, Lanes: r.Lanes, Warnings: r.Warnings, Council: r.Council}
	if r.Packet != nil {
		out.Resolved = r.Resolved
	}
	c := r.Council
	switch {
	case !r.OK:
		out.Next = "Mend the errors and call again. Create no lane from this plan."
	case c == nil:
		out.Next = "The plan is valid and was not judged. Call again without validate_only before you create its lanes."
	default:
		out.Next = c.Next
		out.Counts = &laneCounts{Pass: len(c.Pass), Hold: len(c.Hold), Reject: len(c.Reject), NotEvaluated: len(c.NotEvaluated)}
	}
	out, shortened := fit(out, resultBudget, shortJudged)
	out.Shortened = shortened
	if shortened && r.Council != nil {
		out.Next += " The lists here are cut short: go by counts, and run seconder council on the plan to see every hold."
	}
	return out, nil
}

func (in councilInput) read() ([]byte, error) {
	if (in.Plan == nil) == (in.File == "") {
		return nil, errors.New("give either plan, with the packets themselves, or file, with their path")
	}
	if in.Plan != nil {
		return in.Plan, nil
	}
	name := in.File
	if !filepath.IsAbs(name) {
		name = filepath.Join(in.Checkout, name)
	}
	if !filepath.IsAbs(name) {
		return nil, fmt.Errorf("%.200q is not an absolute path; give file as one", name)
	}
	// A pipe would block, and /dev/stdin is the client's connection.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; give the plan's file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w; give the plan's file", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, council.MaxBytes+1))
}

// shortJudged keeps what the coordinator must act on: the objections, with those of rejected lanes first.
func shortJudged(j judged, l limit) judged {
	texts := func(all []string, n int) []string {
		kept := earliest(all, n)
		for i := range kept {
			l.cut(&kept[i])
		}
		return kept
	}
	j.Errors = texts(j.Errors, l.items)
	if j.Resolved != nil {
		resolved := *j.Resolved
		l.cut(&resolved.Lane)
		if resolved.MergeTarget != nil {
			resolved.MergeTarget = new(view.Clip(*resolved.MergeTarget, l.bytes))
		}
		j.Resolved = &resolved
	}
	if j.Council == nil {
		return j
	}
	c := *j.Council
	for _, ids := range []*[]string{&c.Pass, &c.Hold, &c.Reject, &c.NotEvaluated} {
		*ids = texts(*ids, l.items*5)
	}
	only := func(d council.Decision) []council.Verdict {
		return slices.DeleteFunc(slices.Clone(c.Verdicts), func(v council.Verdict) bool { return v.Decision != d })
	}
	c.Verdicts = earliest(append(only(council.Reject), only(council.Hold)...), l.items)
	for i := range c.Verdicts {
		v := &c.Verdicts[i]
		l.cut(&v.Lane)
		v.Stances = v.Objections()
		for k := range v.Stances {
			l.cut(&v.Stances[k].Reason, &v.Stances[k].Peer, &v.Stances[k].Issue)
		}
	}
	j.Council = &c
	return j
}
