// Package limits gives the binary far more than each stated limit, with too little memory to hold it.
// Only Linux counts all of a process's memory against ulimit -d.
package limits

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"seconder/test/world"
)

func TestMain(m *testing.M) { world.Main(m) }

// memoryCap holds for each process, in MiB. Go's runtime takes about 100 of it before main.
const memoryCap = 512

// capped puts seconder, and all that it starts, under the cap.
func capped(t *testing.T) *world.World {
	t.Parallel()
	w := world.New(t)
	program := w.Process().Command("seconder").Path
	w.Write(w.Bin, world.Files{"seconder": fmt.Sprintf("#!/bin/sh\nulimit -d %d && exec %q \"$@\"\n", memoryCap<<10, program)})
	// The stack of each thread counts, so the number of cores must not.
	w.Env = append(w.Env, "GOMAXPROCS=2")
	return w
}

// commitTree makes HEAD a commit whose tree a script prints, with no checkout.
func commitTree(author *world.Actor, script string) {
	author.Sh("set -e; tree=$(" + script + "); git update-ref HEAD $(git commit-tree -p origin/main -m large $tree)").Exits(0)
}

// copies prints a tree with so many copies of a text of 1 MB.
func copies(n int) string {
	return fmt.Sprintf(`blob=$(yes $(seq 30) | head -c 1000000 | git hash-object -w --stdin); seq %d | sed "s/^/100644 blob $blob\t/" | git mktree`, n)
}

// nested prints a tree that holds copies of another, ten times as many for each level.
func nested(leaf string, levels int) string {
	return fmt.Sprintf(`t=$(%s); for i in $(seq %d); do t=$(seq 10 | sed "s/^/040000 tree $t\t/" | git mktree); done; echo $t`, leaf, levels)
}

func TestAChange(t *testing.T) {
	for name, c := range map[string]struct{ tree, says string }{
		"a patch of 10 GB":        {copies(10_000), "limit of 64 MiB"},
		"a billion files":         {nested(copies(10_000), 5), "limit of 20,000 files"},
		"a billion empty folders": {nested("git mktree </dev/null", 9), "limit of 200,000 folders"},
		"150 parts":               {copies(30), "limit of 40 review parts"},
	} {
		t.Run(name, func(t *testing.T) {
			w := capped(t)
			author := w.Start(world.Options{})
			commitTree(author, c.tree)
			author.Review().Exits(1, 3).Says(c.says)
			w.Reviewer("rev").WasCalled(0)
		})
	}
}

func TestAPolicy(t *testing.T) {
	w := capped(t)
	author := w.Start(world.Options{})
	const marks = "limit of 200000 lines and punctuation marks"
	for text, says := range map[string]string{
		strings.Repeat("# a comment\n", 3_000_000):            "limit of 8 MiB",
		"branches: [" + strings.Repeat("a,", 4_000_000) + "]": marks,
		"branches: " + strings.Repeat("[", 8_000_000):         marks,
		strings.Repeat("#\n", 4_000_000):                      marks,
		"branches: [" + strings.Repeat("a,", 90_000) + "]":    "limit of 20000 keys",
	} {
		w.Write(w.Repo, world.Files{".seconder.yml": text})
		author.Run("seconder", "policy", "check").Exits(1).Says(says)
	}

	author.Sh("rm .seconder.yml && truncate -s 8G .seconder.yml").Exits(0)
	author.Run("seconder", "policy", "check").Exits(1).Says("limit of 8 MiB")
	author.Run("seconder", "policy", "set", "mode", "advise").Exits(1).Says("limit of 8 MiB")
	author.Sh("echo package fee >fee.go && git add fee.go && echo fee >../message && seconder hook commit-msg ../message && git commit -qm fee").Exits(0)
	author.Status().Held("no-review").Says("is not the policy in force")
}

func TestWhatACallerGives(t *testing.T) {
	w := capped(t)
	author := w.Start(world.Options{})
	author.Stage(world.Files{"fee.go": "package fee\n"})
	for line, says := range map[string]string{
		"seconder verdict c1 --patch-id 1 --reply /dev/zero":                                  "limit of 8 MiB",
		"yes | seconder verdict c1 --patch-id 1 --reply -":                                    "limit of 8 MiB",
		"seconder review --staged --message-file /dev/zero":                                   "limit of 8 MiB",
		"seconder council /dev/zero":                                                          "larger than 8 MiB",
		`(echo '{"lanes": ['; yes '{},' | head -n 2000000; echo '{}]}') | seconder council -`: "more than 10000 lanes",
		"seconder import /dev/zero":                                                           "not an export",
		`(seconder export | head -n 1; cat /dev/zero) | seconder import -`:                    "limit of 64 MiB",
		`(printf '{"id": "'; yes | tr -d '\n') | seconder mcp`:                                "at most 16 MiB",
	} {
		w.Process().Sh(line).Exits(1).Says(says)
	}
}

func TestAReviewersReply(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, zeros(t)) }))
	t.Cleanup(model.Close)
	for name, c := range map[string]struct{ entry, says string }{
		"a command": {"flood: {command: [yes]}", "limit of 8 MiB"},
		"a CLI":     {"codex: {}", "limit of 64 MiB"},
		"a model":   {"judge: {api: openai, model: m, base_url: " + model.URL + "}", "limit of 8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := capped(t)
			name, _, _ := strings.Cut(c.entry, ":")
			w.Write("/", world.Files{w.Config: "by: [" + name + "]\nreviewers:\n  " + c.entry + "\n", w.Bin + "/codex": "#!/bin/sh\nexec yes\n"})
			author := w.Start(world.Options{})
			author.Commit(world.Files{"fee.go": "package fee\n"})
			author.Review().Held("review-failed").Says(c.says)
		})
	}
}

func zeros(t *testing.T) io.Reader {
	file, err := os.Open("/dev/zero")
	if err != nil {
		t.Error(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func TestARequestToAServer(t *testing.T) {
	w := capped(t)
	w.Start(world.Options{NoInit: true})
	s := w.Serve("")
	s.Guard()
	token := s.Token("ada", "reviewer")
	for route, says := range map[string]string{"add-defect": "limit of 1 MiB", "verdict": "limit of 16 MiB", "submit": "limit of 130 MiB"} {
		// A length of -1 is not announced, so the server has to count.
		for _, length := range []int64{10 << 30, -1} {
			request, _ := http.NewRequest(http.MethodPost, s.URL+"/v1/projects/shop/"+route, io.LimitReader(zeros(t), 10<<30))
			request.ContentLength = length
			request.Header.Set("Authorization", "Bearer "+token)
			var answer *http.Response
			w.Until("the server to take another large body", func() bool {
				var err error
				if answer, err = http.DefaultClient.Do(request); err != nil {
					t.Fatalf("%s: %v\n%s", route, err, s.SoFar().Stderr)
				}
				return answer.StatusCode != http.StatusTooManyRequests
			})
			text, _ := io.ReadAll(answer.Body)
			if answer.Body.Close(); answer.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(string(text), says) {
				t.Errorf("%s, length %d: %s %s", route, length, answer.Status, text)
			}
		}
	}
	s.Login(w.Process(), "bob", "author").Status().Admitted("empty")
}
