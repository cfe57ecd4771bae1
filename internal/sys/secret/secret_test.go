package secret

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zricethezav/gitleaks/v8/detect"

	"seconder/internal/core/review"
)

// random stands for key material, which is drawn so that this file has none.
func random(seed uint64, length int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	source, drawn := rand.New(rand.NewPCG(seed, 1)), make([]byte, length)
	for i := range drawn {
		drawn[i] = letters[source.IntN(len(letters))]
	}
	return string(drawn)
}

func token(seed uint64) string { return "ghp" + "_" + random(seed, 36) }

func privateKey(seed uint64) string {
	text := "-----BEGIN RSA " + "PRIVATE KEY-----\n"
	for line := range uint64(12) {
		text += random(100*seed+line, 64) + "\n"
	}
	return text + "-----END RSA " + "PRIVATE KEY-----\n"
}

var (
	commitID  = fmt.Sprintf("%x", random(4, 20))
	keyReader = "const head = \"-----BEGIN " + "PRIVATE KEY-----\"\n" + strings.Repeat("verifyCertificateChain(block)\n", 4) +
		"const tail = \"-----END " + "PRIVATE KEY-----\"\n"
)

func TestAMaskHidesNoCodeBesideAKey(t *testing.T) {
	const call = "+verifyCertificateChain(block)\n"
	if got := Redactor(Find("a", strings.Replace(privateKey(1), "\n", "\n"+call, 1)))(call); got != call {
		t.Errorf("got %q", got)
	}
}

func places(matches []Match) (found []string) {
	for _, m := range matches {
		found = append(found, fmt.Sprint(m.Kind, ":", m.Line))
	}
	return found
}

func TestEveryRuleBuilds(t *testing.T) {
	if len(rules()) < 200 {
		t.Fatalf("only %d rules were read", len(rules()))
	}
	for _, r := range rules() {
		if r.reads("a.txt"); r.detector() == nil {
			t.Errorf("%s has no detector", r.ID)
		}
	}
}

func TestFind(t *testing.T) {
	line := "TOKEN = '" + token(1) + "'\n"
	for name, c := range map[string]struct {
		path, content, earlier string
		want                   []string
	}{
		"a token, once":             {"a.py", "import os\n" + line, "", []string{"github-pat:2"}},
		"with a mark":               {"a.py", strings.TrimSpace(line) + " # gitleaks" + ":allow", "", []string{"github-pat:1"}},
		"named like a picture":      {"a.png", line, "", []string{"github-pat:1"}},
		"a password below its name": {"a.json", "{\n\"password\":\n  \"" + random(2, 24) + "\"}\n", "", []string{"generic-api-key:2"}},
		"a hash in a lock file":     {"yarn.lock", "key: " + random(2, 24) + "\n", "", nil},
		"one that was there":        {"a.py", "if a:\n  " + line, line, nil},
		"a replaced private key":    {"id", privateKey(1), privateKey(2), []string{"private-key:1"}},
		"a key store":               {"a.p12", random(3, 99), "", []string{"pkcs12-file:0"}},
		"in a notebook":             {"a.ipynb", `"api_key = \"` + random(2, 32) + `\"\n",`, "", []string{"generic-api-key:1"}},
		"a password in a URL":       {".env", "URL=postgres://app:" + random(2, 24) + "@db.example/app\n", "", []string{"password-in-url:1"}},
		"a placeholder in a URL":    {".env", "A=postgres://app:your_own_word_here@db/app\nB=redis://:${REDIS_PW_2024x}@db\n", "", nil},
		"a checksum of a pod":       {"Podfile.lock", "FirebaseAuth: " + commitID + "\n", "", nil},
		"a commit beside a name":    {"ci.yml", "uses: sourcegraph/index@" + commitID + "\n", "", nil},
		"code that reads a key":     {"pem.go", keyReader, "", nil},
		"no secret":                 {"a.py", "token = os.environ['TOKEN']\n", "", nil},
	} {
		if got := places(Find(c.path, c.content, c.earlier)); !slices.Equal(got, c.want) {
			t.Errorf("%s: found %v", name, got)
		}
	}
}

// Each rule is given only the lines beside its keywords, which must lose nothing.
func TestFindAgreesWithTheWholeDetector(t *testing.T) {
	whole, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	samples := []string{"x = '" + token(1) + "'\n", privateKey(1), "api_key =\n\t'" + random(2, 30) + "'\n", "pass\n", "\n", "keys = list()\n",
		"curl \\\n -s \\\n -S \\\n -L \\\n -H 'Authorization: Bearer " + random(3, 30) + "' \\\n example.com\n", "é = 'İ'\n"}
	for seed := range uint64(30) {
		source, text := rand.New(rand.NewPCG(seed, 2)), ""
		for range 12 {
			text += samples[source.IntN(len(samples))]
		}
		var want []string
		for _, f := range whole.DetectString(text) {
			want = append(want, fmt.Sprint(f.RuleID, ":", f.StartLine+1))
		}
		if got := places(Find("", text)); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("seed %d: found %v, and gitleaks %v", seed, got, want)
		}
	}
}

func TestRedactorMasksPiecesOfASecretAndKeepsTheLines(t *testing.T) {
	mask := Redactor(Find("a", privateKey(1)+token(1)))
	middle := strings.Split(privateKey(1), "\n")[5]
	got := mask("@@ -5 +5 @@ TOKEN = " + token(1)[:20] + "\n " + middle + "\n-" + token(1) + "\n+code\n")
	if want := strings.ReplaceAll("@@ -5 +5 @@ TOKEN = ?\n ?\n-?\n+code\n", "?", review.Mask); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAllowed(t *testing.T) {
	m := Find("a/b.py", "SAMPLE = '"+token(1)+"'\n")[0]
	for lists, want := range map[[2]string]bool{
		{"", ""}:                           false,
		{"", "# a\na/b.py:github-pat:1\n"}: true,
		{"", "c1:a/b.py:github-pat:1"}:     true,
		{"", "c2:a/b.py:github-pat:1"}:     false,
		{"[allowlist]\npaths = ['^a/']"}:   true,
		{"[[allowlists]]"}:                 false,
		{"[[allowlists]]\npaths = ['^a/']\ntargetRules = ['jwt']"}:                  false,
		{"[[allowlists]]\nregexTarget = 'line'\nregexes = ['^SAMPLE']"}:             true,
		{"[[allowlists]]\nregexes = ['^SAMPLE']"}:                                   false,
		{"[[allowlists]]\ncondition = 'AND'\npaths = ['^a/']\ncommits = ['c2']"}:    false,
		{"[[rules]]\nid = 'github-pat'\n[[rules.allowlists]]\nstopwords = ['GHP']"}: true,
		{"[extend]\nuseDefault = true\ndisabledRules = ['github-pat']"}:             true,
	} {
		allowed, err := ParseAllowed(lists[0], lists[1])
		if got := allowed.Has("c1", "a/b.py", m); err != nil || got != want {
			t.Errorf("%q allows it: %t, %v", lists, got, err)
		}
	}
	for _, broken := range []string{"[allowlist", "[allowlist]\npaths = ['.', '(']", "[allowlist]\npaths = ['.']\ncondition = 'XOR'"} {
		if allowed, err := ParseAllowed(broken, ""); err == nil || allowed.Has("c1", "a/b.py", m) {
			t.Errorf("%q was taken for a list", broken)
		}
	}
}
