package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expr) })
}

// These match whole phrases, since a review may well be about rate limits or logins.
var (
	quotaNotice = pattern(`(usage|rate|session|weekly|daily|hour)[ _-]limit[ _](is |was |has been )?(reached|exceeded)|` +
		`(hit|reached|exceeded|exhausted) (your|the) [\w -]{0,30}(limit|quota|capacity)|` +
		`quota[ _](is |was |has been )?(exceeded|exhausted|reached)|` +
		`out of (quota|credits|extra usage)|insufficient[ _](quota|credits)|credit balance is too low|` +
		`resource_exhausted|429 too many requests`)
	resetTime = pattern(`\b(resets?( at| in| on| after|:)?|(try again|retry|available again) (at|in|on|after)) ` +
		`[^\n"]{0,24}\d[^\n"]{0,40}`)
	loginNotice = pattern(`not (logged|signed) in|please (run /login|log ?in|sign in)|` +
		`(invalid|missing|incorrect) api key|api key not valid|` +
		`no authentication information|failed to authenticate|401 unauthorized|(log|sign) in again`)
	lengthNotice = pattern(`exceeds the model's prompt budget|prompt is too long|ran out of room in the model's context window`)
)

// judge turns a reviewer's output into a reply or a failure.
func (d definition) judge(out output, a answer, timeout time.Duration) record.Run {
	stderr := ansi.Strip(string(out.stderr))
	// Only a reply too short and plain to be a review can be a notice.
	notice := strings.TrimSpace(a.reply)
	silent := notice == ""
	if len(notice) > 400 || strings.Contains(strings.ToLower(notice), "verdict") {
		notice = ""
	}
	said := a.problem + "\n" + ansi.Strip(notice)
	if out.exit != nil || a.problem != "" || silent {
		said += "\n" + stderr
	}

	run := record.Run{Failure: record.Error}
	switch {
	case errors.Is(out.stopped, errFlood):
		run.Cause = fmt.Sprintf("%s printed more than the limit of %d MiB", d.Name, d.outputLimit()>>20)
	case len(a.reply) > replyLimit:
		run.Cause = fmt.Sprintf("%s gave a reply over the limit of %d MiB", d.Name, replyLimit>>20)
	case errors.Is(out.stopped, context.DeadlineExceeded):
		run.Failure = record.Timeout
		run.Quota = quotaNotice().MatchString(stderr)
		run.Cause = timedOut(d.Name, timeout)
	case out.stopped != nil:
		run.Cause = d.Name + " was interrupted before it answered"
	case a.status == http.StatusTooManyRequests || quotaNotice().MatchString(said):
		run.Quota = true
		run.Cause = d.Name + " is out of quota: " + quotaDetail(a.problem, said, stderr)
	case a.status == http.StatusUnauthorized || loginNotice().MatchString(said):
		detail := cmp.Or(a.problem, lineWith(loginNotice(), said))
		run.Cause = fmt.Sprintf("%s is not logged in (%s); %s", d.Name, brief(detail), d.adapter.login)
	case lengthNotice().MatchString(a.problem):
		run.Cause = fmt.Sprintf("the change is too long for the model that %s runs (%s); "+
			"review fewer commits at a time, or choose a larger model in %s", d.Name, brief(a.problem), config.Name())
	case a.problem != "":
		run.Cause = d.Name + " failed: " + brief(a.problem)
	case out.exit != nil:
		detail := complaint(cmp.Or(strings.TrimSpace(stderr), notice))
		run.Cause = strings.TrimSuffix(fmt.Sprintf("%s failed (%v): %s", d.Name, out.exit, brief(detail)), ": ")
	case silent:
		run.Cause = d.Name + " ended without an answer"
	default:
		return record.Run{Reply: a.reply}
	}
	run.Log = strings.TrimSpace(ending(string(out.stdout)) + "\n" + ending(stderr))
	return run
}

func timedOut(name string, timeout time.Duration) string {
	return fmt.Sprintf("%s gave no answer within %s; try again, or raise review.timeout in the policy", name, timeout)
}

// quotaDetail is the notice with the reset time, which some reviewers print only on stderr.
func quotaDetail(problem, said, stderr string) string {
	detail := brief(cmp.Or(problem, lineWith(quotaNotice(), said)))
	reset := oneLine(resetTime().FindString(said + "\n" + stderr))
	if !strings.Contains(detail, reset) {
		return detail + "; " + reset
	}
	return detail
}

// complaint picks the line that best explains an exit: the last that speaks of an error, or else the last.
func complaint(text string) string {
	lines := strings.Split(text, "\n")
	best := lines[len(lines)-1]
	for _, line := range lines {
		if strings.Contains(strings.ToLower(line), "error") && !strings.HasPrefix(line, " ") {
			best = line
		}
	}
	return best
}

func lineWith(re *regexp.Regexp, text string) string {
	for line := range strings.Lines(text) {
		if re.MatchString(line) {
			return line
		}
	}
	return ""
}

// oneLine makes a reviewer's text safe to show in a sentence.
func oneLine(text string) string {
	breaks := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return patch.Escape(strings.Join(strings.FieldsFunc(ansi.Strip(text), breaks), " "))
}

func brief(text string) string { return ansi.Truncate(oneLine(text), 300, "...") }

func ending(text string) string {
	return strings.ToValidUTF8(text[max(0, len(text)-4096):], "")
}
