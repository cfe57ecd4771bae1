package gate_test

import (
	"strings"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

type row struct {
	name  string
	story *story
	want  string
}

func check(t *testing.T, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			d := r.story.decide()
			if got := gist(d); got != r.want {
				t.Errorf("got %q, want %q\n%+v", got, r.want, d.Reasons)
			}
			if d.Admitted != (!strings.Contains(r.want, ":") || r.story.policy.Mode == policy.Advise) {
				t.Errorf("admitted is %t", d.Admitted)
			}
			explained(t, d)
		})
	}
}

const (
	unreviewed = "review: no-review"
	rejected   = "author: changes-requested"
	reopened   = "author: changes-requested no-review"
	stands     = "author: finding-stands"

	two     = "review: {approvals: 2}"
	require = "review: {other_vendor: require}"
	harsh   = "review: {harsh: true}"
	capped  = "review: {max_rounds: 2}"

	quote = "total / count"
)

var (
	c1   = newStory
	high = risk(record.High)
)

func spent(s *story)        { s.link().Covers[0].Spent = true }
func otherMessage(s *story) { s.link().Covers[0].OtherMessage = true }
func otherThread(s *story)  { s.thread = "t2" }
func empty(s *story)        { s.Empty = true }
func rewinds(s *story)      { s.Rewrite = &record.Rewrite{Replaces: "abc"} }
func opaque(s *story)       { s.candidate().Opaque = []record.Path{record.Path(s.Change.Files[0])} }
func breaksPolicy(s *story) { s.BreaksPolicy = "line 1: unknown key" }
func brokenPolicy(s *story) { s.PolicyFault = "line 1: unknown key" }

func TestApprovals(t *testing.T) {
	check(t, []row{
		{"no facts", &story{}, unreviewed},
		{"no review", c1(), unreviewed},
		{"an approval", c1().approve(), "approved"},
		{"notes do not block", c1().approve(finds(record.Note, quote)), "approved"},
		{"an edit ends it", c1().approve().edit(), unreviewed},
		{"a late verdict covers what was read", c1().edit().on("c1").approve(), unreviewed},
		{"undoing the edit brings it back", c1().approve().edit().backTo("c1"), "approved"},
		{"landing spends it", c1().approve().with(spent), unreviewed},
		{"a new review after a revert", c1().approve().with(spent).submit().approve(), "approved"},
		{"a staged change includes its message", c1().approve().with(otherMessage), unreviewed},
		{"one reviewer twice", c1().set(two).approve().approve(), unreviewed},
		{"two reviewers", c1().set(two).approve().approve(by("b")), "approved"},
		{"a part is missing", c1().approve(part(1, 2)).approve(part(1, 2), by("b")), unreviewed},
		{"parts from two reviewers", c1().approve(part(1, 2)).approve(part(2, 2), by("b")), "approved"},
		{"parts of two splits", c1().approve(part(1, 2)).approve(part(2, 3)).approve(part(3, 3)), unreviewed},
		{"two approvals in two splits", c1().set(two).approve().approve(part(1, 2), by("b")).approve(part(2, 2), by("b")), "approved"},
		{"an unfinished reply", c1().approve(provisional), unreviewed},
		{"the second reply stands", c1().reject(quote, provisional, round("x")).approve(round("x")), "approved"},
		{"a time-out", c1().review(record.Timeout), "review: review-failed"},
		{"nobody to ask", c1().review(record.Skipped), "review: review-failed"},
		{"an unknown outcome", c1().review("fine"), "review: review-failed"},
		{"the next reviewer approves", c1().review(record.Error).approve(by("b")), "approved"},
		{"a failure takes nothing back", c1().approve().review(record.Error, by("b")), "approved"},
		{"a failure on another change", c1().review(record.Error).edit(), unreviewed},
		{"an empty change", c1().with(empty), "empty"},
	})
}

func TestChains(t *testing.T) {
	check(t, []row{
		{"a follow-up needs a review", c1().approve().followUp(), unreviewed},
		{"each link approved", c1().approve().followUp().approve().followUp().approve(), "approved"},
		{"the first link unread", c1().followUp().approve(), unreviewed},
		{"the first link spent", c1().approve().with(spent).followUp().approve(), unreviewed},
		{"the first link in doubt", c1().review(record.Unsure).followUp().approve(), "review: no-review unsure"},
		{"the first link a bandage", c1().review(record.Bandage).followUp().approve(), "review: bandage no-review"},
		{"the first link in doubt after a clear", c1().approve(high).clear().set(two).review(record.Unsure, by("b")).followUp().approve().approve(by("b")), "review: no-review unsure"},
		{"the first of three links unread", c1().followUp().approve().followUp().approve(), unreviewed},
		{"the first link cleared", c1().review(record.Unsure).clear().followUp().approve(), "approved"},
		{"the first link risky", c1().approve(high).followUp().approve(), "person: risk-high"},
		{"the first link guarded", c1().touch(policy.File).approve().followUp().approve(), "person: person-path"},
		{"the first link rejected later", c1().approve().followUp().approve().on("c1").reject(quote, by("b")), "author: finding-stands no-review"},
		{"the first link waived", c1().reject(quote, high).waive().followUp().approve(), "waived"},
		{"a clear of the last link alone", c1().approve(high).followUp().approve().clear(), "person: risk-high"},
		{"a clear of both links", c1().approve(high).followUp().approve().act(record.Clearance, person, "c1"), "approved"},
		{"a clear of the first link alone", c1().approve().followUp().approve(high).on("c1").clear(), "person: risk-high"},
		{"the whole, after a rejected follow-up", c1().approve().followUp().reject(quote).whole().approve(), rejected},
		{"the links, after a rejected whole", c1().approve().followUp().whole().reject(quote).on("c2").approve(), rejected},
		{"the whole is asked for", c1().approve().followUp().approve().with(func(s *story) { s.AskWhole = true }), unreviewed},
	})
}

func TestWhoCounts(t *testing.T) {
	byPerson := func(s *story) { s.candidate().By = person }
	trailer := func(s *story) { s.candidate().Vendors = []string{"acme"} }
	committed := func(s *story) { s.candidate().Authors = []record.Caller{outsider} }
	anyModel := func(s *story) { s.candidate().By = record.Caller{Kind: record.CallerAgent, Agent: "opencode"} }
	check(t, []row{
		{"another agent", c1().approve(from(outsider)), "approved"},
		{"a person", c1().set(require).approve(from(person)), "approved"},
		{"the author", c1().approve(from(author)), unreviewed},
		{"the author's child", c1().approve(from(child)), unreviewed},
		{"a person who is the author", c1().with(byPerson).approve(from(person)), unreviewed},
		{"a plain process", c1().approve(from(process)), unreviewed},
		{"a seat of no known kind", c1().approve(from(record.Caller{})), unreviewed},
		{"the maker of a commit", c1().with(committed).approve(from(outsider)), unreviewed},
		{"an author of an earlier candidate", c1().with(committed).edit().approve(from(outsider)), unreviewed},
		{"a submitter", c1().add("s", &record.Submission{Thread: "t1", Candidate: "c1", By: outsider}).approve(from(outsider)), unreviewed},
		{"the same vendor", c1().approve(vendor("anthropic")), "approved"},
		{"require: another vendor", c1().set(require).approve(), "approved"},
		{"require: the same vendor", c1().set(require).approve(vendor("anthropic")), unreviewed},
		{"require: an unknown vendor", c1().set(require).approve(vendor("")), unreviewed},
		{"require: a co-author's vendor", c1().set(require).with(byPerson).with(trailer).approve(), unreviewed},
		{"require: the author's CLI, of unknown vendor", c1().set(require).with(anyModel).approve(by("opencode")), unreviewed},
		{"require: no agent wrote it", c1().set(require).with(byPerson).approve(vendor("")), "approved"},
	})
}

func TestRejectionsAndFindings(t *testing.T) {
	no := func() *story { return c1().reject(quote) }
	contested := func() *story { return no().contest("f1", author) }
	inFee := func(r *record.Review) {
		r.Findings = append(r.Findings, record.Finding{File: "fee.go", Quote: quote, Severity: record.Blocking})
	}
	newProblem := func(s *story) { record.Last[*record.Review](s.Records).Findings[0].Problem = "it overflows" }
	fixed, wider := settles("f1", "pay.go checks for zero"), "pay("+quote+")"
	check(t, []row{
		{"a rejection", no(), rejected},
		{"it outweighs approvals", c1().approve(by("a")).reject(quote).approve(by("b")).approve(), rejected},
		{"it outlives resubmitting", no().submit().approve(), rejected},
		{"it outlives a new message", no().with(otherMessage).submit().approve(), rejected},
		{"it outlives a new thread", no().with(otherThread).submit().approve(), rejected},
		{"it outlives an interruption", c1().reject(quote, provisional).approve(), rejected},
		{"it outlives a second reply in its round", c1().reject(quote, round("x")).approve(round("x")), rejected},
		{"an unfinished one outlives a failed run", c1().reject(quote, provisional, round("x")).review(record.Error, round("x")).approve(), rejected},
		{"and an answer to another part", c1().reject(quote, provisional, part(1, 2), round("x")).approve(part(2, 2), round("x")), rejected},
		{"one with no finding is no approval", c1().review(record.Changes), reopened},
		{"nor is an unfinished one that a person overruled", c1().reject(quote, provisional).contest("f1", person), reopened},
		{"it covers the same net change", no().edit().approve().with(func(s *story) { s.Alike = []string{"c1"} }), rejected},
		{"one part is enough", c1().approve(part(1, 2)).reject(quote, part(2, 2)), rejected},
		{"a changed candidate gets its round", no().edit(), "author: finding-stands no-review"},
		{"a round that merely passes", no().edit().approve(), stands},
		{"repaired", no().edit().repair("f1").approve(), "approved"},
		{"one of two repaired", c1().reject(quote, finds(record.Blocking, "x")).edit().repair("f1").approve(), stands},
		{"a repaired message needs a round", no().repair("f1"), reopened},
		{"a repaired message, approved", no().repair("f1").approve(), "approved"},
		{"settled", no().edit().approve(fixed), "approved"},
		{"settled in both rounds that raised it", no().edit().reject(quote).edit().approve(fixed), "approved"},
		{"one of two settled", c1().reject(quote, finds(record.Blocking, "x")).edit().approve(fixed), stands},
		{"settled without an account", no().edit().approve(settles("f1", "")), stands},
		{"settled at the second try", no().edit().approve(settles("f1", "")).edit().approve(fixed), "approved"},
		{"settled by the author", no().edit().approve(fixed, from(author)).approve(), stands},
		{"settled by a void run", no().edit().review(record.Invalid, fixed).approve(), stands},
		{"settled with no change", no().approve(fixed), rejected},
		{"settled with no change, then edited", no().approve(fixed).edit().approve(), stands},
		{"settled, then the fix is undone", no().edit().approve(fixed).backTo("c1"), rejected},
		{"contested", contested(), reopened},
		{"contested, then approved", contested().approve(), "approved"},
		{"a known defect, then approved", no().file("f1").approve(), "approved"},
		{"approved, then contested", no().approve(by("b")).contest("f1", author), reopened},
		{"contested during the round", no().add("k", &record.Claim{Round: "x"}).contest("f1", author).approve(round("x")), reopened},
		{"contested, and approved by a seat that was not asked", contested().approve(func(r *record.Review) { r.Member = "s1" }), reopened},
		{"contested after a later approval", no().edit().approve().contest("f1", author), unreviewed},
		{"contested in one part", c1().approve(part(1, 2)).reject(quote, part(2, 2)).contest("f1", author).approve(part(2, 2)), "approved"},
		{"contested, and another finding", contested().reject("os.Exit(0)"), rejected},
		{"it comes back", contested().reject(quote), "person: changes-requested disputed"},
		{"it comes back in a wider quote", contested().edit().reject(wider), "person: disputed"},
		{"it comes back as a note", contested().approve(finds(record.Note, quote)), "approved"},
		{"it is contested again", contested().edit().reject(quote).contest("f2", author).approve(), "person: disputed"},
		{"a person ends the dispute", contested().reject(wider).contest("f2", person), "approved"},
		{"a person disposes of all", no().contest("f1", person), "approved"},
		{"a person disposes of some", c1().reject(quote, finds(record.Blocking, "x")).contest("f1", person), rejected},
		{"that is one approval", no().set(two).contest("f1", person), unreviewed},
		{"a person's word lasts", no().contest("f1", person).contest("f1", author).edit().reject(quote), "approved"},
		{"but not for new code around the quote", no().contest("f1", person).edit().reject(wider), "person: disputed"},
		{"nor for a new problem", no().contest("f1", person).edit().reject(quote).with(newProblem), "person: disputed"},
		{"nor for the same quote in another file", c1().reject(quote, inFee).contest("f1", person), rejected},
		{"nor when it was only of a note", c1().reject(quote, finds(record.Note, quote)).contest("f1", person), rejected},
		{"harsh: nothing is settled", no().set(harsh).edit().approve(fixed), stands},
		{"harsh: an agent cannot contest", contested().set(harsh).approve(), rejected},
		{"harsh: a known defect", no().set(harsh).file("f1").approve(), "approved"},
		{"harsh: a person can contest", no().set(harsh).contest("f1", person), "approved"},
	})
}

func TestWhatNeedsAPerson(t *testing.T) {
	named := func(r *record.Review) { r.Named = []record.Unshown{{Path: "go.sum", Why: gate.NotShownGenerated}} }
	queued := func() *story {
		s := c1().add("a", &record.Assignment{Candidate: "c1"})
		return s.add("k", &record.Claim{Assignment: "a1", Queued: true, Until: s.Now.Add(time.Hour)})
	}
	check(t, []row{
		{"a seat within its time", queued().wait(time.Hour - 1), unreviewed},
		{"a silent seat", queued().wait(time.Hour), "person: no-review reviewer-silent"},
		{"high risk", c1().approve(high), "person: risk-high"},
		{"medium risk", c1().approve(risk(record.Med)), "approved"},
		{"from medium", c1().set("risk: {person_from: med}").approve(risk(record.Med)), "person: risk-high"},
		{"never", c1().set("risk: {person_from: never}").approve(high), "approved"},
		{"risk in an earlier round", c1().reject(quote, high).edit().repair("f1").approve(), "person: risk-high"},
		{"the author goes first", c1().reject(quote, high), "author: changes-requested risk-high"},
		{"no risk", c1().set("risk: {person_from: never}").approve(risk("")), "person: risk-unknown"},
		{"no risk in an earlier round", c1().approve(risk("")).edit().approve(), "approved"},
		{"a bandage", c1().review(record.Bandage), "person: bandage"},
		{"unsure, and another approves", c1().review(record.Unsure).approve(by("b")), "person: unsure"},
		{"a bandage in an earlier round", c1().review(record.Bandage).edit().approve(), "person: bandage"},
		{"a guarded path", c1().set(`risk: {person_paths: ["*.sql"]}`).touch("db/1.sql").approve(), "person: person-path"},
		{"the policy", c1().touch(policy.File).approve(), "person: person-path"},
		{"the guide", c1().touch("REVIEW.md").approve(), "person: person-path"},
		{"the file that the guide links to", c1().with(func(s *story) { s.GuideLink = "pay.go" }).approve(), "person: person-path"},
		{"a file nobody could read", c1().with(opaque).approve(), "person: unseen-files"},
		{"a generated one", c1().set("review: {generated: [go.sum]}").touch("go.sum").with(opaque).approve(named), "approved"},
		{"binary content under a lock file's name", c1().touch("go.sum").with(opaque).approve(), "person: unseen-files"},
		{"one that is no longer generated", c1().touch("go.sum").approve(named).set("review: {generated: []}"), "person: unseen-files"},
		{"the change breaks the policy", c1().with(breaksPolicy).approve().clear(), "author: policy-invalid"},
		{"the target's policy is broken", c1().with(brokenPolicy).approve().clear(), "author: policy-invalid"},
		{"a rewrite", c1().with(rewinds).approve().clear(), "person: rewrites-target"},
		{"a rewind that brings nothing", c1().with(rewinds).with(empty), "person: rewrites-target"},
	})
}

func TestRoundLimit(t *testing.T) {
	once := func() *story { return c1().set(capped).reject("a").edit().repair("f1") }
	twice := func() *story { return once().reject("b").edit().repair("f2") }
	garbled := func() *story { return c1().review(record.Unparsed).review(record.Invalid) }
	const limit = "person: no-review round-limit"
	check(t, []row{
		{"below it", once(), unreviewed},
		{"at it", twice(), limit},
		{"a clear restarts it", twice().act(record.Restart, person), unreviewed},
		{"an agent's does not", twice().act(record.Restart, outsider), limit},
		{"nor an earlier one", c1().set(capped).act(record.Restart, person).reject("a").edit().repair("f1").reject("b").edit().repair("f2"), limit},
		{"nor one of another thread", twice().with(otherThread).act(record.Restart, person), limit},
		{"an approval restarts it", once().approve().edit().reject("b"), rejected},
		{"an outweighed approval does not", once().approve(by("b")).reject("b").edit().repair("f2"), limit},
		{"nor the author's", once().approve(by("b")).reject("b").approve(from(author)).edit().repair("f2"), limit},
		{"a round in parts is one", c1().set(capped).reject("a", part(1, 2), round("x")).reject("b", part(2, 2), round("x")), rejected},
		{"three unusable runs", garbled().review(record.Unparsed), "person: review-failed round-limit"},
		{"by two reviewers", garbled().review(record.Unparsed, by("b")), "review: review-failed"},
		{"on two changes", garbled().edit().review(record.Unparsed), "review: review-failed"},
		{"and then a clear", garbled().review(record.Unparsed).act(record.Restart, person), "review: review-failed"},
		{"an outage spends no round", garbled().set(capped).review(record.Error).review(record.Timeout), "review: review-failed"},
	})
}
