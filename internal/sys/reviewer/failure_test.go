package reviewer_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"seconder/internal/core/record"
	"seconder/internal/sys/reviewer"
)

func TestAnOutageIsNoReply(t *testing.T) {
	m := newMachine(t)
	for script, cause := range map[string]string{
		"true":                             "mine ended without an answer",
		"echo; echo ' '":                   "mine ended without an answer",
		"exit 1":                           "mine failed (exit status 1)",
		"echo '" + approval + "'; exit 3":  "mine failed (exit status 3)",
		"echo 'disk full' >&2; exit 1":     "mine failed (exit status 1): disk full",
		"echo 'Not logged in' >&2; exit 1": "mine is not logged in (Not logged in); log it in",
		"echo 'Invalid API key · Please run /login'":                         "mine is not logged in",
		`echo '{"subtype":"success","is_error":true,"result":"overloaded"}'`: "mine failed: overloaded",
	} {
		run := m.runScript(script)
		if wantFailure(t, run, record.Error, cause); run.Quota {
			t.Errorf("%s: taken for a quota notice", script)
		}
	}
}

func TestAQuotaNoticeIsRecordedWithItsResetTime(t *testing.T) {
	m := newMachine(t)
	for script, detail := range map[string]string{
		`echo "You've hit your usage limit. Try again at 3:15 PM."`:            "Try again at 3:15 PM",
		`echo "5-hour limit reached"; echo "resets 7pm (UTC)" >&2`:             "5-hour limit reached; resets 7pm (UTC)",
		`echo "Quota exceeded" >&2; echo "Retry after 90 seconds" >&2; exit 1`: "Retry after 90 seconds",
		`echo '{"is_error":true,"result":"Credit balance is too low"}'`:        "Credit balance is too low",
		`printf '\033[31mweekly limit\033[0m reached\n' >&2`:                   "weekly limit reached",
	} {
		run := m.runScript(script)
		if wantFailure(t, run, record.Error, "mine is out of quota", detail); !run.Quota {
			t.Errorf("%s: not marked as quota", script)
		}
	}
}

func TestAPromptThatIsTooLongNamesTheCure(t *testing.T) {
	m := newMachine(t)
	m.replay("copilot/500")
	m.write("stdout", `{"type":"session.error","data":{"message":"Request exceeds the model's prompt budget after reserving output (67573 tokens; limit 64000)."}}`)
	wantFailure(t, m.run("copilot"), record.Error, "too long for the model that copilot runs", "limit 64000", "review fewer commits")
}

func TestAReviewAboutLimitsOrLoginsIsStillAReview(t *testing.T) {
	m := newMachine(t)
	for _, reply := range []string{
		`{"verdict":"changes","summary":"rate limit exceeded is swallowed, and a user who is not logged in may pay"}`,
		`{"Verdict":"changes","summary":"quota exceeded is swallowed"}`,
		strings.Repeat("The error for quota exceeded is lost. ", 20),
	} {
		m.write("reply", reply)
		wantReply(t, m.runScript("echo 'rate limit reached, retrying' >&2; cat ~/reply"), reply)
	}
}

func TestACauseIsOneShortLineOfText(t *testing.T) {
	m := newMachine(t)
	m.write("noise", "\x1b]0;title\x07\x1b[2Jerror:\x00\r\u202e\xff"+strings.Repeat(" long", 100_000))
	m.write("short", "\x1b]0;title\x07\x1b[2Jerror:\x00\r\u202e\xff")
	for _, file := range []string{"noise", "short"} {
		run := m.runScript("cat ~/" + file + " >&2; exit 1")
		wantFailure(t, run, record.Error, "exit status 1")
		if strings.ContainsAny(run.Cause, "\x1b\x07\x00\r\n\u202e") || !utf8.ValidString(run.Cause) || len(run.Cause) > 400 || len(run.Log) > 10_000 {
			t.Errorf("got %q and a log of %d bytes", run.Cause, len(run.Log))
		}
	}
}

func TestAReplyIsAtMost8MiB(t *testing.T) {
	m := newMachine(t)
	wantReply(t, m.runScript("yes | head -c 8388608"), strings.Repeat("y\n", 4<<20))
	wantFailure(t, m.runScript("yes | head -c 8388609"), record.Error, "limit of 8 MiB")
	wantFailure(t, m.runScript("yes"), record.Error, "limit of 8 MiB")
	wantReply(t, m.runScript("yes | head -c 9000000 >&2; echo fine"), "fine\n")

	// A CLI's stream may be longer, since it also holds what the model read.
	m.replay("codex/ok")
	stream, long := m.read("stdout"), strings.Repeat("y", 8<<20)
	m.write("stdout", `{"type":"item.completed","item":{"type":"reasoning","text":"`+long+`"}}`+"\n"+stream)
	wantReply(t, m.run("codex"), approval)
	m.write("stdout", strings.Replace(stream, "approve", long, 1))
	wantFailure(t, m.run("codex"), record.Error, "limit of 8 MiB")
	m.install("codex", "yes")
	wantFailure(t, m.run("codex"), record.Error, "limit of 64 MiB")
}

// family starts a child and a grandchild that ignore SIGTERM. All three hold the FIFO ~/alive open.
const family = `exec 3>~/alive; (trap '' TERM; sleep 600 & echo >&3; wait) & `

// watch returns channels that close when a family has started, and when the last of it has ended.
func (m *machine) watch() (started, ended chan struct{}) {
	path := filepath.Join(m.home, "alive")
	must(m.t, syscall.Mkfifo(path, 0o600))
	started, ended = make(chan struct{}), make(chan struct{})
	go func() {
		if alive, err := os.Open(path); err == nil {
			defer alive.Close()
			_, _ = alive.Read(make([]byte, 1))
			close(started)
			_, _ = io.Copy(io.Discard, alive)
			close(ended)
		}
	}()
	return started, ended
}

func wantEnded(t *testing.T, ended chan struct{}) {
	t.Helper()
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Error("a process of the reviewer's is still running")
	}
}

func TestATimeOutEndsTheWholeProcessGroup(t *testing.T) {
	for name, script := range map[string]string{
		"it sleeps":           family + "sleep 600",
		"it ignores SIGTERM":  family + "trap '' TERM; sleep 600",
		"it answers too late": family + `trap 'echo approve; exit 0' TERM; sleep 600 & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			_, ended := m.watch()
			m.job.Timeout = time.Second
			wantFailure(t, m.runScript(script), record.Timeout, "no answer within 1s", "review.timeout")
			wantEnded(t, ended)
		})
	}
}

func TestAnInterruptionEndsTheWholeProcessGroup(t *testing.T) {
	m := newMachine(t)
	started, ended := m.watch()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		<-started
		interrupt()
	}()
	m.define("/bin/sh", "-c", family+"sleep 600")
	wantFailure(t, reviewer.Run(ctx, m.cfg, "mine", m.job), record.Error, "interrupted")
	wantEnded(t, ended)
}

func TestChildrenEndWithAReviewerThatAnswered(t *testing.T) {
	m := newMachine(t)
	_, ended := m.watch()
	wantReply(t, m.runScript(family+"echo fine"), "fine\n")
	wantEnded(t, ended)
}
