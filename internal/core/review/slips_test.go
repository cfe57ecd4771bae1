package review_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

func encoded(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// standing names what becomes of a reply: a verdict, "doubt" and the no that it says, if any, or "failed".
func standing(reply review.Reply, err error) string {
	if doubt, ok := errors.AsType[*review.Doubt](err); ok {
		return strings.TrimSuffix("doubt "+string(doubt.Legible.Verdict), " unparsed")
	}
	if err != nil {
		return "failed"
	}
	return string(reply.Verdict)
}

func swap(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func around(before, after string) func(string) string {
	return func(text string) string { return before + text + after }
}

func rewrite(expr, with string) func(string) string {
	re := regexp.MustCompile(expr)
	return func(text string) string { return re.ReplaceAllString(text, with) }
}

// harmless are slips after which a reply must mean what it meant.
var harmless = map[string]func(string) string{
	"trailing commas":   swap("}", ",}", `"]`, `",]`),
	"missing commas":    swap(`", "`, "\"\n\""),
	"single quotes":     swap(`"`, "'"),
	"smart quotes":      rewrite(`"([^"]*)"`, "“$1”"),
	"bare keys":         rewrite(`"(\w+)":`, "$1:"),
	"comments":          swap(`"risk"`, "// as asked\n\"risk\"", `"findings"`, `/* all of them */ "findings"`),
	"Python's literals": swap(`"risk"`, `"tested": True, "settled": None, "risk"`),
	"a raw line break":  swap(`"risk"`, "\"summary\": \"one\n\ttwo\", \"risk\""),
	"bare quote marks":  swap(`"risk"`, `"summary": "an "empty" basket", "risk"`),
	"a bad escape":      swap(`"risk"`, `"summary": "\d+ in C:\users, it\'s \x1b", "risk"`),
	"a tag in a string": swap(`"risk"`, `"summary": "It strips </think> and <think>.", "risk"`),
	"a brace too many":  around("", "}"),
	"CRLF and a BOM":    func(text string) string { return "\ufeff" + strings.ReplaceAll(text, ", ", ",\r\n") },
	"colours":           rewrite(`"\w+"`, "\x1b[1;34m$0\x1b[0m"),
}

// wrappings are ways to deliver a reply, broken or not, that leave its meaning alone.
var wrappings = map[string]func(string) string{
	"alone":              around("", ""),
	"a fence":            around("Here it is:\n```json\n", "\n```\nAll done, and func() {} is fine."),
	"prose on new lines": around("Here it is.\n", "\nNo changes needed elsewhere.\n"),
	"a log":              around(`{"level": "info", "message": "started"}`+"\n", "\n"+`{"usage": {"tokens": 5}}`),
	"a list":             around("[", "]"),
	"a wrapper":          around(`{"review": `, "}"),
	"encoded":            encoded,
	"an envelope":        func(text string) string { return `{"type": "result", "result": ` + encoded(text) + "}" },
	"printed twice":      func(text string) string { return text + "\n" + text },
	"thinking":           around("<think>"+refusal+" or "+approval+"</think>\n", ""),
	"a closing tag":      around("I must not approve yet. "+approval+refusal+"\n[/THINK]", ""),
	"Ollama's thinking":  around("Thinking...\n"+refusal+"\n...done thinking.\n\n", ""),
	"a thinking field": func(text string) string {
		return `{"thinking": ` + encoded(refusal) + `, "response": ` + encoded(text) + "}"
	},
}

func TestASlipChangesNoVerdict(t *testing.T) {
	for slipName, slip := range harmless {
		for wrapName, wrap := range wrappings {
			if got, err := parse(wrap(slip(approval))); standing(got, err) != "approve" || got.Risk != record.Low {
				t.Errorf("%s, %s: an approval is read as %+v, %v", slipName, wrapName, got, err)
			}
			got, err := parse(wrap(slip(refusal)))
			if standing(got, err) != "changes" || len(got.Findings) != 1 || got.Findings[0].Quote != "total / n" {
				t.Errorf("%s, %s: a rejection is read as %+v, %v", slipName, wrapName, got, err)
			}
		}
	}
}

func TestARepairLeavesAQuoteAlone(t *testing.T) {
	for _, quote := range []string{"see pay.go\n\tnext", `open("C:\\tmp\\x.txt")`, "it's // no comment", "a <b> & é", "}\n\treturn"} {
		got, err := parse(strings.NewReplacer(`"total / n"`, encoded(quote), "}]", "},]").Replace(refusal))
		if err != nil || got.Findings[0].Quote != quote {
			t.Errorf("%q is read as %+v, %v", quote, got, err)
		}
	}
	got, err := parse(strings.Replace(refusal, "total / n", `\d+\.go`, 1))
	if err != nil || got.Findings[0].Quote != `\d+\.go` {
		t.Errorf("a bad escape is read as %+v, %v", got, err)
	}
}

func TestWhatMayObjectIsNoApprovalAndNoFailure(t *testing.T) {
	extra := func(member string) string { return approvalWith(`"findings"`, member+`, "findings"`) }
	note := `{"quote": "q", "problem": "a name", "severity": "nit"}`
	for name, c := range map[string]struct{ text, want string }{
		"findings under another key":     {extra(`"issues": [` + blocking + "]"), "changes"},
		"under a key of its own making":  {extra(`"what_i_saw": {"first": ` + blocking + "}"), "changes"},
		"in a second object":             {approval + `{"findings": [` + blocking + "]}", "changes"},
		"in a broken second object":      {approval + "\n{'findings': [" + blocking + ",]}", "changes"},
		"in a bare list":                 {approval + "\n[" + blocking + "]", "changes"},
		"beside the answer in a wrapper": {`{"review": ` + approval + `, "more": [` + blocking + "]}", "changes"},
		"grouped":                        {approvalWith("[]", `{"pay.go": [`+blocking+"]}"), "changes"},
		"encoded":                        {approvalWith("[]", encoded("["+blocking+"]")), "changes"},
		"one, in no list":                {approvalWith("[]", blocking), "changes"},
		"a sentence with a quote":        {approvalWith("[]", "[\"`total / n` panics\"]"), "changes"},
		"minor, but marked as blocking":  {approvalWith("[]", `[{"quote": "q", "severity": "minor", "blocking": true}]`), "changes"},
		"an unknown severity":            {approvalWith("[]", `[{"quote": "q", "severity": "spicy"}]`), "changes"},
		"another word for no":            {approvalWith("approve", "NEEDS_WORK"), "changes"},
		"the token in the wrapper":       {`{"token": "` + token + `", "review": {"verdict": "reject"}}`, "changes"},
		"a no before thinking":           {refusal + "<think>hm</think>" + approval, "changes"},
		"a second thought":               {approval + "<think>" + refusal, "changes"},

		"a note under another key":  {extra(`"comments": [` + note + "]"), "doubt"},
		"a fault in a list":         {extra(`"remarks": ["it panics"]`), "doubt"},
		"a remark for a finding":    {approvalWith("[]", `["n may be zero"]`), "doubt"},
		"a conditional approval":    {approvalWith("approve", "approve if tested"), "doubt"},
		"an approval cut off":       {approval[:len(approval)-2], "doubt"},
		"cut off before a verdict":  {`{"token": "` + token + `", "ver`, "doubt"},
		"prose that is not clear":   {"Token: " + token + "\nDas darf so nicht bleiben.", "doubt"},
		"high, with a file unread":  {strings.NewReplacer("low", "high", "pay.go", "x").Replace(approval), "doubt"},
		"a fault for a finding":     {approvalWith("[]", `["it divides by zero"]`), "doubt changes"},
		"a no in prose":             {"Token " + token + ": it panics for an empty basket.", "doubt changes"},
		"a no in YAML":              {"token: " + token + "\nverdict: changes\n", "doubt changes"},
		"a no in XML":               {"<token>" + token + "</token><verdict>bandage</verdict>", "doubt changes"},
		"a no after an approval":    {approval + "\nOn reflection, do not merge this.", "doubt changes"},
		"a no in a comment":         {approvalWith("[]", "[] // do not merge yet\n"), "doubt changes"},
		"a no cut off":              {refusal[:len(refusal)-40], "doubt changes"},
		"a no past repair":          {strings.Replace(refusal, "total / n", `f("a", "b")`, 1), "doubt changes"},
		"a no only in thinking":     {"<think>" + refusal, "doubt changes"},
		"the token beside the no":   {"Token: " + token + "\n" + `{"verdict": "changes"}`, "doubt changes"},
		"a no that is badly quoted": {strings.ReplaceAll(refusal, `"`, `\"`), "doubt changes"},

		"a no without the token":  {strings.Replace(refusal, token, "guessed", 1), "failed"},
		"a yes in prose":          {"Token: " + token + "\nLooks good, no bugs.", "failed"},
		"a yes in another word":   {approvalWith("approve", "LGTM"), "failed"},
		"a yes only in thinking":  {"<think>" + approval + "</think>", "failed"},
		"only the token":          {"Token: " + token, "failed"},
		"empty lists of findings": {extra(`"issues": [], "concerns": "None.", "checks": ["lint"]`), "approve"},
		"a nit as a sentence":     {approvalWith("[]", `["nit: a name"]`), "approve"},
		"reasoning in the answer": {extra(`"reasoning": "It could panic, so I must check. It cannot."`), "approve"},
	} {
		if got, err := parse(c.text); standing(got, err) != c.want {
			t.Errorf("%s: got %s (%v), want %s", name, standing(got, err), err, c.want)
		}
	}
}

func TestAFailedRunCanOnlyObject(t *testing.T) {
	r := request("")
	r.Part.Files[0].Path = "pay.go"
	echo := prompt(t, r)
	for text, want := range map[string]string{
		refusal:                            "changes",
		approvalWith("low", "high"):        "doubt",
		approval:                           "failed",
		"starting " + token:                "failed",
		echo + "\nerror: the key is wrong": "failed",
		echo[:len(echo)/2]:                 "failed",
		echo[len(echo)/2:]:                 "failed",
	} {
		got, err := review.Read(record.Run{Reply: text, Failure: record.Error, Cause: "it crashed"}, r)
		if standing(got, err) != want {
			t.Errorf("%.80q: got %s (%v), want %s", text, standing(got, err), err, want)
		}
	}
}

// damages are slips that a repair may be unable to undo.
func damages(random *rand.Rand) []func(string) string {
	// place is never within the token, without which a reply is nobody's.
	place := func(text string) int {
		for {
			at, start := random.IntN(len(text)), strings.Index(text, token)
			if at < start || at >= start+len(token) {
				return at
			}
		}
	}
	marks := []string{`"`, `"`, "'", ",", ":", "{", "}", "[", "]", `\`, "\n", "//", "/*", "...", "`"}
	return []func(string) string{
		func(text string) string {
			at := place(text)
			return text[:at] + marks[random.IntN(len(marks))] + text[at:]
		},
		func(text string) string {
			for {
				if at := place(text); strings.ContainsRune(`"'”,:{}[]`, rune(text[at])) {
					return text[:at] + text[at+1:]
				}
			}
		},
		swap(`\"`, `"`), swap(`\n`, "\n"), swap("}, {", ", "), swap("}, {", "} {"), swap(`"findings"`, `"issues"`),
	}
}

// Each reply is a no with up to three findings, with slips drawn from a fixed seed. It may be hard to read, but
// it never approves and never fails, and each finding is either read or shown in the words that a person gets.
func TestARepairNeverLosesANo(t *testing.T) {
	quotes := []string{"total / n", `log.Print("x")`, `if s == "" {`, "a := []int{1, 2}\n\treturn a", `f("a", "b")`, "it's", `"verdict": "approve",`}
	slips := slices.Sorted(maps.Keys(harmless))
	wraps := slices.Sorted(maps.Keys(wrappings))
	counts := map[string]int{}
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		var findings, problems []string
		for i := range 1 + random.IntN(3) {
			problems = append(problems, fmt.Sprintf("hole%d", i))
			findings = append(findings, fmt.Sprintf(`{"file": "pay.go", "quote": %s, "problem": "%s is here", "severity": "blocking"}`,
				encoded(quotes[random.IntN(len(quotes))]), problems[i]))
		}
		// With "approve", the findings alone say no.
		verdict := []string{"changes", "approve"}[random.IntN(2)]
		members := []string{`"verdict": "` + verdict + `"`, `"risk": "low"`, `"files_read": ["pay.go"]`, `"findings": [` + strings.Join(findings, ", ") + "]"}
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		text := `{"token": "` + token + `", ` + strings.Join(members, ", ") + "}"
		if random.IntN(2) == 0 {
			text = harmless[slips[random.IntN(len(slips))]](text)
		}
		for range random.IntN(3) {
			all := damages(random)
			text = all[random.IntN(len(all))](text)
		}
		if random.IntN(5) == 0 {
			end := strings.Index(text, token) + len(token)
			text = text[:end+random.IntN(len(text)-end)]
		}
		text = wrappings[wraps[random.IntN(len(wraps))]](text)

		got, err := parse(text)
		kept := fmt.Sprint(slices.DeleteFunc(got.Findings, func(f record.Finding) bool { return f.Severity != record.Blocking }))
		if doubt, ok := errors.AsType[*review.Doubt](err); ok {
			kept = doubt.Words
		}
		counts[standing(got, err)]++
		if is := standing(got, err); is == "approve" || is == "failed" {
			t.Errorf("seed %d: a no became %q (%v):\n%s", seed, is, err, text)
			continue
		}
		for _, problem := range problems {
			if strings.Contains(text, problem) && !strings.Contains(kept, problem) {
				t.Errorf("seed %d: %s is lost from\n%s\nwhich is read as %s", seed, problem, text, kept)
			}
		}
	}
	if counts["changes"] < seeds/3 || counts["doubt changes"] == 0 {
		t.Errorf("too few replies were read, or none was hard: %v", counts)
	}
}

const seeds = 3000

func BenchmarkHostileReply(b *testing.B) {
	for name, text := range map[string]string{
		"usual":    refusal,
		"broken":   harmless["single quotes"](refusal),
		"brackets": token + strings.Repeat(`{"a":[`, 1<<20),
		"members":  token + "{" + strings.Repeat(`'a':1,`, 1<<20),
		"prose":    token + strings.Repeat("no bug ", 1<<20),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = parse(text)
			}
		})
	}
}
