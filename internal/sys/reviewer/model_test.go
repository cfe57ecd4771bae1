package reviewer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
)

const madeUpKey = "sk-test-Zq81mVx04TnB7/cLw52RkHd96JpYe3"

// turn is one response of a model's server. The last one repeats.
type turn struct {
	status int
	body   string
	header http.Header
}

type received struct {
	path, body string
	header     http.Header
	at         time.Time
}

// model is a machine whose reviewer "judge" is a server on loopback.
type model struct {
	*machine
	*httptest.Server
	mu  sync.Mutex
	got []received
}

func newModel(t *testing.T, api config.API, turns ...turn) *model {
	t.Helper()
	m := &model{machine: newMachine(t)}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.got = append(m.got, received{r.URL.Path, string(body), r.Header, time.Now()})
		next := turns[min(len(m.got), len(turns))-1]
		m.mu.Unlock()
		if next.status == 0 {
			<-r.Context().Done()
			return
		}
		for name, values := range next.header {
			w.Header()[name] = values
		}
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(m.Close)
	t.Setenv("JUDGE_KEY", madeUpKey+"\r\n")
	m.cfg.Reviewers = []config.Reviewer{{Name: "judge", API: api, BaseURL: m.URL + "/v1", Model: "big", KeyEnv: "JUDGE_KEY"}}
	m.job = reviewer.Job{Prompt: "Review.", Token: "t0ken", Schema: []byte(`{"type":"object"}`), Timeout: time.Minute}
	return m
}

func (m *model) requests(want int) []received {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.got) != want {
		m.t.Fatalf("the server got %d requests, want %d", len(m.got), want)
	}
	return slices.Clone(m.got)
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func chat(message, finish string) turn {
	return turn{status: 200, body: `{"id":"chatcmpl-1","object":"chat.completion","model":"gpt-5-2025","choices":[{"index":0,` +
		`"message":{"role":"assistant",` + message + `},"finish_reason":` + finish + `}],"usage":{"prompt_tokens":90,"completion_tokens":7}}`}
}

func says(text string) turn { return chat(`"refusal":null,"content":`+quoted(text), `"stop"`) }

func claudeStops(reason string) turn {
	return turn{status: 200, body: `{"id":"msg_1","type":"message","role":"assistant","model":"claude-opus-5","content":[` +
		`{"type":"thinking","thinking":"a draft"},{"type":"text","text":"t0ken "},{"type":"text","text":"approve"}],"stop_reason":` + reason +
		`,"usage":{"input_tokens":60,"cache_read_input_tokens":20,"cache_creation_input_tokens":10,"output_tokens":7}}`}
}

func fault(status int, kind, message string) turn {
	return turn{status: status, body: `{"type":"error","error":{"type":"` + kind + `","code":null,"message":` + quoted(message) + `}}`}
}

func (t turn) with(name, value string) turn {
	if t.header = t.header.Clone(); t.header == nil {
		t.header = http.Header{}
	}
	t.header.Set(name, value)
	return t
}

func TestEachAPIIsAskedInItsOwnForm(t *testing.T) {
	const asked = `{"model":"big","messages":[{"role":"user","content":"Review."}],`
	for api, c := range map[config.API]struct {
		answer                       turn
		path, body, header, recorded string
	}{
		config.OpenAI: {says("t0ken approve"), "/v1/chat/completions",
			asked + `"response_format":{"type":"json_schema","json_schema":{"name":"review","strict":true,"schema":{"type":"object"}}}}`,
			"Bearer " + madeUpKey + "||", "chatcmpl-1 gpt-5-2025 openai {90 7 0}"},
		config.Anthropic: {claudeStops(`"end_turn","stop_details":null`), "/v1/messages",
			asked + `"max_tokens":16000,"output_config":{"format":{"type":"json_schema","schema":{"type":"object"}}}}`,
			"|" + madeUpKey + "|2023-06-01", "msg_1 claude-opus-5 anthropic {90 7 0}"},
	} {
		m := newModel(t, api, c.answer)
		run := m.run("Judge")
		wantReply(t, run, "t0ken approve")
		if got := fmt.Sprintf("%s %s %s %v", run.Session, run.Model, run.Vendor, run.Usage); got != c.recorded {
			t.Errorf("%s: recorded %s", api, got)
		}
		got := m.requests(1)[0]
		header := got.header.Get("Authorization") + "|" + got.header.Get("X-Api-Key") + "|" + got.header.Get("Anthropic-Version")
		if got.path != c.path || got.body != c.body || header != c.header || got.header.Get("Content-Type") != "application/json" {
			t.Errorf("%s: the server got %+v", api, got)
		}

		judge := &m.cfg.Reviewers[0]
		judge.BaseURL, judge.KeyEnv, judge.MaxTokens = m.URL+c.path, "", 500
		wantReply(t, m.run("judge"), "t0ken approve")
		limit := map[config.API]string{config.OpenAI: `"max_completion_tokens":500`, config.Anthropic: `"max_tokens":500`}[api]
		if got := m.requests(2)[1]; got.path != c.path || !strings.Contains(got.body, limit) || got.header["Authorization"] != nil || got.header["X-Api-Key"] != nil {
			t.Errorf("%s, with no key: the server got %+v", api, got)
		}
	}
}

func TestOnlyAFinishedAnswerIsAReply(t *testing.T) {
	const whole = `"content":"t0ken approve"`
	for api, cases := range map[config.API]map[string]turn{
		config.OpenAI: {
			"cut off (length)":            chat(whole, `"length"`),
			"content filter":              chat(whole, `"content_filter"`),
			"refused to review the":       chat(whole+`,"refusal":"I cannot."`, `"stop"`),
			"its answer (tool_calls)":     chat(whole, `"tool_calls"`),
			"its answer (no reason":       chat(whole, `null`),
			"gave an empty":               chat(`"content":null`, `"stop"`),
			"over the limit of 8 MiB":     says("t0ken" + strings.Repeat("a", 8<<20)),
			"a reply over the limit":      {status: 200, body: strings.Repeat(" ", 65<<20)},
			"does not hold one choice":    claudeStops(`"end_turn"`),
			"form of api: openai":         {status: 200, body: "<html>Sign in</html>"},
			"unexpected end of JSON":      {status: 200, body: says("t0ken approve").body[:150]},
			"unexpected EOF":              says("t0ken approve").with("Content-Length", "9999"),
			"HTTP 200, upstream_error: x": fault(200, "upstream_error", "x"),
		},
		config.Anthropic: {
			"cut off (max_tokens)":     claudeStops(`"max_tokens"`),
			"cut off (model_context":   claudeStops(`"model_context_window_exceeded"`),
			"the change (It is risky)": claudeStops(`"refusal","stop_details":{"type":"refusal","explanation":"It is risky"}`),
			"its answer (pause_turn)":  claudeStops(`"pause_turn"`),
			"form of api: anthropic":   says("t0ken approve"),
		},
	} {
		for want, answer := range cases {
			t.Run(want, func(t *testing.T) {
				m := newModel(t, api, answer)
				wantFailure(t, m.run("judge"), record.Error, want)
				m.requests(1)
			})
		}
	}
	wantFailure(t, newModel(t, config.OpenAI, says("approve")).run("judge"), record.Unparsed, "counted 90 tokens", "context length")
}

func TestAServersErrorIsExplained(t *testing.T) {
	for want, c := range map[string]struct {
		answer turn
		tries  int
		quota  bool
	}{
		"set JUDGE_KEY to a key":         {fault(401, "authentication_error", "invalid x-api-key"), 1, false},
		"add credit":                     {fault(429, "insufficient_quota", "Check your plan.").with("Retry-After", "0"), 1, true},
		"credit balance":                 {fault(400, "invalid_request_error", "Your credit balance is too low"), 1, true},
		"HTTP 402":                       {fault(402, "billing_error", "Check your payment details."), 1, true},
		"try again in 1h0m0s":            {fault(429, "rate_limit_error", "Slow down.").with("Retry-After", "3600"), 1, true},
		"try again in 5965":              {fault(429, "rate_limit_error", "Slow down.").with("Retry-After", "1e999"), 1, true},
		"out of quota (HTTP 429":         {fault(429, "rate_limit_error", "Slow down.").with("Retry-After", "0"), 8, true},
		"server failed (HTTP 529":        {fault(529, "overloaded_error", "Overloaded").with("Retry-After", "soon"), 3, false},
		"too long for judge (HTTP 500":   {fault(500, "exceed_context_size_error", "the request exceeds the available context size"), 1, false},
		"too long for judge (HTTP 400":   {turn{status: 400, body: `{"object":"error","message":"This model's maximum context length is 8192","code":400}`}, 1, false},
		`model "big" not found); check`:  {turn{status: 404, body: `{"error":"model \"big\" not found"}`}, 1, false},
		"(HTTP 400, <h1>Bad</h1> page);": {turn{status: 400, body: "<h1>Bad</h1>\x1b[2J\r\npage"}, 1, false},
	} {
		t.Run(want, func(t *testing.T) {
			m := newModel(t, config.OpenAI, c.answer)
			run := m.run("judge")
			wantFailure(t, run, record.Error, want)
			if m.requests(c.tries); run.Quota != c.quota {
				t.Errorf("quota is %t", run.Quota)
			}
		})
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	busy := fault(429, "rate_limit_error", "Slow down.")
	for name, first := range map[string]turn{
		"seconds":                     busy.with("Retry-After", "1"),
		"a date on the server's time": busy.with("Date", "Mon, 01 Jan 2001 00:00:00 GMT").with("Retry-After", "Mon, 01 Jan 2001 00:00:01 GMT"),
	} {
		m := newModel(t, config.OpenAI, first, says("t0ken"))
		wantReply(t, m.run("judge"), "t0ken")
		if got := m.requests(2); got[1].at.Sub(got[0].at) < time.Second || got[1].body != got[0].body {
			t.Errorf("%s: asked again after %s, with %s", name, got[1].at.Sub(got[0].at), got[1].body)
		}
	}
}

func TestAServerThatTakesNoSchemaIsAskedWithout(t *testing.T) {
	m := newModel(t, config.OpenAI, fault(400, "invalid_request_error", "This response_format type is unavailable"), says("t0ken"))
	wantReply(t, m.run("judge"), "t0ken")
	if body := m.requests(2)[1].body; strings.Contains(body, "response_format") {
		t.Errorf("asked again with %s", body)
	}
}

func TestASilentOrAbsentServerGivesNoReply(t *testing.T) {
	m := newModel(t, config.OpenAI, turn{})
	m.job.Timeout = 100 * time.Millisecond
	wantFailure(t, m.run("judge"), record.Timeout, "review.timeout")
	m.Close()
	m.job.Timeout = time.Minute
	wantFailure(t, m.run("judge"), record.Error, "no answer from "+m.URL, "the server is up")
}

func TestTheKeyIsNeverRepeated(t *testing.T) {
	for name, answer := range map[string]turn{
		"an error":                fault(401, madeUpKey, "Incorrect API key provided: "+madeUpKey),
		"a part":                  fault(401, "", "bad key "+madeUpKey[:20]+"..."),
		"at the cut":              fault(400, "", strings.Repeat("a", 280)+madeUpKey),
		"an escaped one":          {status: 400, body: `{"detail":"` + strings.ReplaceAll(madeUpKey, "/", `\/`) + `"}`},
		"a page":                  {status: 200, body: "<pre>Authorization: Bearer " + madeUpKey},
		"a redirect":              turn{status: 307}.with("Location", "/login?key="+madeUpKey),
		"a refusal":               chat(`"refusal":"`+madeUpKey+`"`, `"stop"`),
		"a cut-off text":          chat(`"content":"`+madeUpKey[:20]+`"`, `"length"`),
		"a cut-off reply":         chat(`"content":"t0ken `+strings.ReplaceAll(madeUpKey, "/", `\/`)+`"`, `"length"`),
		"an error with the token": fault(400, "", "t0ken "+madeUpKey[:15]),
		"a reply":                 says("t0ken " + madeUpKey),
		"a session":               {status: 200, body: strings.NewReplacer("chatcmpl-1", madeUpKey, "gpt-5-2025", madeUpKey).Replace(says("t0ken").body)},
	} {
		got := fmt.Sprintf("%+v", newModel(t, config.OpenAI, answer).run("judge"))
		if strings.Contains(got, "Zq81") || strings.Contains(got, "JpYe3") || !strings.Contains(got, "[key]") {
			t.Errorf("%s: got %s", name, got)
		}
	}
	m := newModel(t, config.OpenAI, says("t0ken: none of it"))
	t.Setenv("JUDGE_KEY", "none")
	wantReply(t, m.run("judge"), "t0ken: none of it")
}

func TestNoRedirectIsFollowed(t *testing.T) {
	elsewhere := newModel(t, config.Anthropic, claudeStops(`"end_turn"`))
	for _, status := range []int{301, 302, 307, 308} {
		m := newModel(t, config.Anthropic, turn{status: status}.with("Location", elsewhere.URL+"/v1/messages"))
		wantFailure(t, m.run("judge"), record.Error, "redirected", elsewhere.URL)
	}
	elsewhere.requests(0)
}

func TestAModelWithoutItsKeyIsNotAsked(t *testing.T) {
	m := newModel(t, config.OpenAI, says("t0ken"))
	if got := reviewer.Resolve(m.cfg, []string{"auto"}); !slices.Equal(got, []record.Reviewer{{Name: "judge", Blind: true}}) {
		t.Errorf("with its key, and a model of no known maker, it is %+v", got)
	}
	for value, want := range map[string]string{" ": "JUDGE_KEY, the variable for its key, is not set", "Zq81\nmVx": "JUDGE_KEY has a space, a line break"} {
		t.Setenv("JUDGE_KEY", value)
		if got := reviewer.Resolve(m.cfg, []string{"auto"}); len(got) != 1 || !strings.HasPrefix(got[0].Unavailable, want) {
			t.Errorf("%q: got %+v", value, got)
		}
		wantFailure(t, m.run("judge"), record.Error, want)
	}
	m.requests(0)
}
