package test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"seconder/internal/core/record"
	"seconder/test/world"
)

const judgeKey = "sk-test-Zq81mVx04TnB7cLw52RkHd96JpYe3"

// judge is a model's server on loopback, which speaks both APIs. It approves until it is told otherwise.
type judge struct {
	*httptest.Server
	mu      sync.Mutex
	script  judgeScript
	prompts []string
}

type judgeScript struct {
	// status is an error, whose message repeats the request's key.
	status     int
	retryAfter string
	// context is how many bytes of a prompt's end the model sees, if not all.
	context  int
	cutOff   bool
	findings []record.Finding
}

// newJudge writes a user configuration whose first reviewer is "judge".
func newJudge(t *testing.T, w *world.World, settings string) *judge {
	t.Helper()
	j := &judge{}
	j.Server = httptest.NewServer(j)
	t.Cleanup(j.Close)
	config := fmt.Sprintf("reviewers:\n  judge: {base_url: %q, %s}\n", j.URL+"/v1", settings)
	w.Write(filepath.Dir(w.Config), world.Files{filepath.Base(w.Config): config})
	return j
}

func (j *judge) will(script judgeScript) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.script = script
}

func (j *judge) asked() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.prompts
}

func (j *judge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var request struct{ Messages []struct{ Content string } }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) != 1 {
		http.Error(w, "not one message", http.StatusBadRequest)
		return
	}
	prompt := request.Messages[0].Content
	j.prompts = append(j.prompts, prompt)
	if j.script.status != 0 {
		w.Header().Set("Retry-After", j.script.retryAfter)
		http.Error(w, fmt.Sprintf(`{"error":{"message":"No; not with %s"}}`, r.Header.Get("Authorization")), j.script.status)
		return
	}
	if j.script.context > 0 {
		prompt = prompt[max(0, len(prompt)-j.script.context):]
	}
	find := func(pattern string) string {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(prompt); match != nil {
			return match[1]
		}
		return ""
	}
	answer, _ := json.Marshal(struct {
		Token    string           `json:"token"`
		Verdict  string           `json:"verdict"`
		Risk     string           `json:"risk"`
		Read     []string         `json:"files_read"`
		Findings []record.Finding `json:"findings"`
	}{find(`(?:Token:|and the token) (\w+)`), "approve", "low", strings.Fields(find(`<<< UNTRUSTED PATHS \w+\n([^>]*)`)), append([]record.Finding{}, j.script.findings...)})
	text, _ := json.Marshal(string(answer))
	finish, stop := "stop", "end_turn"
	if j.script.cutOff {
		finish, stop = "length", "max_tokens"
	}
	if r.URL.Path == "/v1/messages" {
		fmt.Fprintf(w, `{"id":"run-1","type":"message","model":"served","content":[{"type":"text","text":%s}],"stop_reason":%q,`+
			`"usage":{"input_tokens":900,"output_tokens":40}}`, text, stop)
		return
	}
	fmt.Fprintf(w, `{"id":"run-1","model":"served","choices":[{"message":{"content":%s},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":900,"completion_tokens":40}}`, text, finish)
}

// steps is a file of numbered lines.
func steps(name string, count int) string {
	var text strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&text, "%s(%d)\n", name, n)
	}
	return text.String()
}

func TestAModelRejectsAndThenApproves(t *testing.T) {
	for _, api := range []string{"openai", "anthropic"} {
		t.Run(api, func(t *testing.T) {
			w := world.New(t)
			j := newJudge(t, w, "api: "+api+", model: qwen3-coder, key_env: JUDGE_KEY")
			before := steps("step", 60)
			author := w.Start(world.Options{Files: world.Files{"run.go": before}, NoInit: true}).With("JUDGE_KEY=" + judgeKey)
			author.Run("seconder", "init").Exits(0).Says("judge (alibaba)")

			// The finding quotes a line that only the surrounding code shows.
			edited := strings.Replace(before, "step(5)", "stop(5)", 1)
			author.Commit(world.Files{"run.go": edited})
			w.Write(w.Repo, world.Files{"run.go": edited + "uncommitted()\n"})
			j.will(judgeScript{findings: []record.Finding{world.Finding("run.go", "step(50)")}})
			author.Push().Fails().Says("step(50)")
			if asked := j.asked(); len(asked) != 1 || !strings.Contains(asked[0], "run.go, lines 1 to 60:\n"+edited+">>> UNTRUSTED SURROUNDING CODE") {
				t.Fatalf("the model was asked %q", asked)
			}

			j.will(judgeScript{cutOff: true})
			author.Commit(world.Files{"run.go": strings.Replace(edited, "step(50)", "stop(50)", 1)})
			author.Review().Held("review-failed").Says("cut off")

			j.will(judgeScript{})
			var decision struct {
				Reviews []struct {
					Session, Model, Vendor string
					Usage                  record.Usage
				}
			}
			author.Review().Admitted("approved").JSON(&decision)
			if got := fmt.Sprint(decision.Reviews[len(decision.Reviews)-1]); got != "{run-1 served alibaba {900 40 0}}" {
				t.Errorf("the review is recorded as %s", got)
			}
			author.Push().Exits(0)
		})
	}
}

func TestAModelsKeyIsAskedForAndKeptNowhere(t *testing.T) {
	w := world.New(t)
	j := newJudge(t, w, "api: openai, model: big, key_env: JUDGE_KEY")
	author := w.Start(world.Options{NoInit: true})
	const unset = "JUDGE_KEY, the variable for its key, is not set"
	author.Run("seconder", "init").Says("cannot run judge: " + unset)
	author.Run("seconder", "doctor", "--live").Fails().Says(unset).Says("export it")
	author.Commit(world.Files{"fee.go": "package shop\n"})
	author.Review().Held("review-failed").Says(unset)
	author = author.With("JUDGE_KEY=" + judgeKey)
	author.Run("seconder", "doctor").Exits(0).Says("judge (vendor unknown)")
	if asked := j.asked(); len(asked) != 0 {
		t.Fatalf("the model was asked %d times", len(asked))
	}
	author.Run("seconder", "doctor", "--live").Exits(0).Says("judge answered: approve, risk low")

	j.will(judgeScript{status: http.StatusUnauthorized})
	for _, result := range []world.Result{
		author.Run("seconder", "doctor", "--live", "--json").Fails().Says(`"set JUDGE_KEY to a key that may use big"`),
		author.Review().Held("review-failed"),
		author.Push().Fails(),
		author.Run("seconder", "show"),
	} {
		if result.Says("[key]"); strings.Contains(result.Output(), judgeKey) {
			t.Errorf("the key is printed: %s", result)
		}
	}
	err := filepath.WalkDir(w.Root, func(path string, entry fs.DirEntry, err error) error {
		// The world's own scripts set the variable.
		if entry != nil && entry.Name() == ".jobs" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), judgeKey) {
				t.Errorf("the key is in %s", path)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAModelOutOfQuotaGivesWayAndGoesLast(t *testing.T) {
	w := world.New(t)
	spare := w.AddReviewer("spare", "acme")
	command, _ := json.Marshal(spare.Command)
	j := newJudge(t, w, "api: openai, model: qwen3}\n  spare: {vendor: acme, command: "+string(command))
	author := w.Start(world.Options{})
	j.will(judgeScript{status: http.StatusTooManyRequests, retryAfter: "3600"})
	author.Commit(world.Files{"fee.go": "package shop\n"})
	author.Review().Admitted("approved").Says("try again in 1h")
	author.Commit(world.Files{"tax.go": "package shop\n"})
	author.Review().Admitted("approved")
	spare.WasCalled(2)
	if asked := j.asked(); len(asked) != 1 {
		t.Errorf("the model was asked %d times", len(asked))
	}
}

func TestAModelThatSawOnlyTheEndOfThePromptAdmitsNothing(t *testing.T) {
	w := world.New(t)
	j := newJudge(t, w, "api: openai, model: qwen3")
	author := w.Start(world.Options{})
	author.Commit(world.Files{"run.go": steps("step", 1000)})
	j.will(judgeScript{context: 8000})
	author.Review().Held("review-failed").Says("raise the server's context length")
}

func TestSurroundingCodeIsBoundedAndGoesWithItsPart(t *testing.T) {
	w := world.New(t)
	j := newJudge(t, w, "api: openai, model: qwen3")
	long, lock := steps("long", 30_000), steps("lock", 60)
	author := w.Start(world.Options{Files: world.Files{"a.go": long, "z.go": steps("last", 60), "go.sum": lock, "other.go": "untouched()\n"}})
	author.Commit(world.Files{"a.go": strings.Replace(long, "long(9000)", "edit()", 1), "go.sum": lock + "more\n",
		"new.go": steps("new", 20_000), "z.go": steps("last", 61)})
	author.Review().Admitted("approved")
	var got []string
	for _, prompt := range j.asked() {
		var headings []string
		for _, match := range regexp.MustCompile(`<<< UNTRUSTED SURROUNDING CODE \w+\n(.*)`).FindAllStringSubmatch(prompt, -1) {
			headings = append(headings, match[1])
		}
		got = append(got, strings.Join(headings, " "))
	}
	if want := "a.go, lines 8597 to 9403: | z.go, lines 1 to 61:"; strings.Join(got, " | ") != want {
		t.Errorf("the parts had %q, want %s", got, want)
	}
}
