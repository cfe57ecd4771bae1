package reviewer_test

import (
	"strings"
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/config"
)

const rejection = `{"token":"t0ken","verdict":"changes","findings":[{"quote":"total / n","problem":"n may be zero","severity":"blocking"}]}`

// wantRejection checks that a run failed, and that its rejection can still be read.
func wantRejection(t *testing.T, name string, run record.Run) {
	t.Helper()
	reply, err := review.Read(run, review.Request{Token: "t0ken"})
	if doubt, ok := err.(*review.Doubt); ok { //nolint:errorlint // Read does not wrap it.
		reply = doubt.Legible
	}
	if run.Failure == "" || reply.Verdict != record.Changes || len(reply.Findings) != 1 {
		t.Errorf("%s: the failure %q has the reply %.200q, which is read as %+v, %v", name, run.Failure, run.Reply, reply, err)
	}
}

func TestACommandsRejectionOutlivesItsFailure(t *testing.T) {
	m := newMachine(t)
	m.job.Token = "t0ken"
	m.write("no", rejection)
	m.write("envelope", `{"is_error":true,"result":`+quoted(rejection)+`}`)
	for _, script := range []string{"cat ~/no; exit 1", "cat ~/no; kill -KILL $$", "cat ~/no >&2; exit 1", "cat ~/envelope", "cat ~/no; yes"} {
		wantRejection(t, script, m.runScript(script))
	}
	m.job.Timeout = 2 * time.Second
	wantRejection(t, "a time-out", m.runScript("cat ~/no; sleep 600"))
}

func TestACLIsRejectionOutlivesItsFailure(t *testing.T) {
	inner := func(text string) string { return strings.Trim(quoted(text), `"`) }
	for _, cli := range cliNames() {
		m := newMachine(t)
		m.job.Token = "t0ken"
		stream := strings.NewReplacer(approval, rejection, inner(approval), inner(rejection)).Replace(captured(t, cli+"/ok.stdout"))
		m.write("whole", stream)
		m.write("cut", stream[:len(stream)-10])
		for _, script := range []string{"cat ~/whole; exit 1", "cat ~/cut"} {
			m.install(cli, script)
			wantRejection(t, cli+": "+script, m.run(cli))
		}
	}

	m := newMachine(t)
	m.job.Token = "t0ken"
	m.replay("codex/off-schema")
	m.write("stdout", `{"type":"item.completed","item":{"type":"agent_message","text":`+quoted(rejection)+"}}\n"+m.read("stdout"))
	wantRejection(t, "before the last message", m.run("codex"))
}

func TestAModelsRejectionOutlivesItsFailure(t *testing.T) {
	no := quoted(rejection)
	for name, answer := range map[string]turn{
		"cut off":              chat(`"content":`+quoted(rejection[:len(rejection)-2]), `"length"`),
		"filtered":             chat(`"content":`+no, `"content_filter"`),
		"with no reason":       chat(`"content":`+no, `null`),
		"only in the thinking": chat(`"content":null,"reasoning_content":`+no, `"stop"`),
		"in a tool's call":     chat(`"content":null,"tool_calls":[{"function":{"arguments":`+no+`}}]`, `"tool_calls"`),
		"off the schema":       {status: 400, body: `{"error":{"message":"json_schema failed","failed_generation":` + no + `}}`},
		"a broken connection":  says(rejection).with("Content-Length", "9999"),
	} {
		m := newModel(t, config.OpenAI, answer)
		wantRejection(t, name, m.run("judge"))
		m.requests(1)
	}
}
