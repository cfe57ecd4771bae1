package review

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

//go:embed prompt.md
var promptText string

//go:embed schema.json
var schemaText string

// Schema returns the JSON schema of a reply. Every object is closed and every property required,
// as strict structured output demands.
func Schema() []byte { return []byte(schemaText) }

// closedShown is how many repaired and settled findings a prompt recalls.
const closedShown = 20

// page is what prompt.md is filled from.
type page struct {
	Request
	// Mark is in each fence. It is a hash of all that is fenced, so none of that can hold it.
	Mark             string
	Number           int
	Patch, Transient string
	// Others are the change's paths that other parts show.
	Others []string
}

// Prompt returns the text for a reviewer, which is safe to print. The patch is always whole; of
// anything else that is very long it gives the start, and says so. It holds no object that Parse
// would take for an answer.
func Prompt(r Request) (string, error) {
	if r.Token == "" && r.SeatCommit == "" {
		return "", errNoToken
	}
	whole, err := json.Marshal(r)
	if err != nil {
		return "", fmt.Errorf("write the prompt: %w", err)
	}
	p := page{Request: r, Mark: string(record.DigestOf(whole))[:16], Number: r.Index + 1, Others: others(r)}
	p.Earlier = recalled(r.Earlier)
	p.Guide = strings.ReplaceAll(strings.TrimPrefix(r.Guide, "\ufeff"), "\r\n", "\n")
	p.Patch = joined(r.Part, false)
	p.Transient = joined(r.Part, true)

	form, err := template.New("prompt.md").Funcs(template.FuncMap{
		"line": oneLine, "clip": clip, "fence": p.fence, "list": list, "named": named, "history": history,
		"finding": describe, "excerpt": Excerpt.shown, "branch": record.ShortRef,
	}).Parse(promptText)
	if err != nil {
		return "", fmt.Errorf("write the prompt: %w", err)
	}
	var out strings.Builder
	if err := form.Execute(&out, p); err != nil {
		return "", fmt.Errorf("write the prompt: %w", err)
	}
	if r.SeatCommit != "" {
		return out.String(), nil
	}
	// The prompt itself never puts the token in quotes, but a finding from the first ask might.
	return strings.ReplaceAll(out.String(), strconv.Quote(r.Token), `"(token)"`), nil
}

func (p page) fence(name, text string) string {
	text = strings.TrimSuffix(patch.Escape(text), "\n")
	return fmt.Sprintf("<<< %s %s\n%s\n>>> %[1]s %[2]s", name, p.Mark, text)
}

// joined returns the patch of the part's transient files, or of its other files.
func joined(part Part, transient bool) string {
	var text strings.Builder
	for _, f := range part.Files {
		if f.Transient == transient {
			text.WriteString(f.shown())
		}
	}
	return text.String()
}

// others returns the paths of the change that the request neither shows nor names.
func others(r Request) []string {
	here := map[string]bool{}
	for _, f := range r.Part.Files {
		here[f.Path] = true
	}
	for _, f := range r.Named {
		here[f.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(r.AllPaths), func(path string) bool { return here[path] })
}

// recalled keeps every finding that stands or was disposed of, and the first of the rest.
func recalled(earlier []record.FindingStatus) []record.FindingStatus {
	closed := 0
	return slices.DeleteFunc(Gravest(earlier), func(f record.FindingStatus) bool {
		if f.State.Stands() || f.Disposal != nil {
			return false
		}
		closed++
		return closed > closedShown
	})
}

// clip keeps the first kB kilobytes of text, so that the patch still fits in a model's context.
func clip(kB int, text string) string {
	text = patch.Escape(text)
	start := cut(text, kB*1000)
	if start == text {
		return text
	}
	return fmt.Sprintf("%s\n[%d more bytes are not shown]", start, len(text)-len(start))
}

func list(paths []string) string {
	var text strings.Builder
	for _, path := range paths {
		text.WriteString(oneLine(path) + "\n")
	}
	return text.String()
}

func named(files []record.Unshown) string {
	var text strings.Builder
	for _, f := range files {
		fmt.Fprintf(&text, "%s (%s)\n", oneLine(f.Path), oneLine(f.Why))
	}
	return text.String()
}

func history(commits []Commit) string {
	var text strings.Builder
	for _, c := range commits {
		fmt.Fprintf(&text, "%.12s %s\n", c.ID, oneLine(c.Subject))
		for _, path := range c.Paths {
			fmt.Fprintf(&text, "    %s\n", oneLine(path))
		}
	}
	return text.String()
}

func describe(f record.Finding) string {
	where := "the commit message"
	if f.File != "" {
		where = fmt.Sprintf("%s, line %d", oneLine(cut(f.File, 1000)), f.Line)
	}
	return fmt.Sprintf("Where: %s\nQuote: %s\nProblem: %s\nRequired: %s",
		where, clip(2, f.Quote), clip(2, f.Problem), clip(2, f.Require))
}
