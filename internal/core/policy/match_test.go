package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/record"
)

func expect(t *testing.T, ask func(string) bool, want map[string]bool) {
	t.Helper()
	for name, answer := range want {
		if ask(name) != answer {
			t.Errorf("%q: wanted %t", name, answer)
		}
	}
}

func TestGatesBranch(t *testing.T) {
	p := mustParse(t, `branches: ["release/*", "lts/**", refs/heads/stable]`)
	expect(t, func(ref string) bool { return p.GatesBranch(ref) }, map[string]bool{
		"refs/heads/release/1": true, "refs/heads/lts/1/2": true, "refs/heads/stable": true,
		"refs/heads/release/1/2": false, "refs/heads/old/stable": false, "refs/tags/stable": false, "stable": false,
	})
}

func TestASectionsBranchMayBeAFullRef(t *testing.T) {
	drive := mustParse(t, `drive: {sections: [{branches: "refs/heads/fix/**", heading: Root cause}]}`).Drive
	expect(t, func(branch string) bool { return len(drive.Headings(branch)) > 0 }, map[string]bool{"fix/fee": true, "feature/fee": false})
}

func TestIsGenerated(t *testing.T) {
	expect(t, Default().IsGenerated, map[string]bool{
		"go.sum": true, "web/yarn.lock": true, "go.mod": false, "locks": false, "locks/mutex.go": false, "go.sum/main.go": false,
	})
	expect(t, mustParse(t, `review: {generated: [locks, "!go.sum", "*.{pb,gen}.go"]}`).IsGenerated, map[string]bool{
		"go.sum": false, "uv.lock": true, "api/a.pb.go": true, "a.gen.go": true, "a.PB.go": false,
	})
}

func TestNeedsPerson(t *testing.T) {
	expect(t, mustParse(t, `risk: {person_paths: ["*.sql", /Billing/, "!.seconder.yml", "!REVIEW.md"]}`).NeedsPerson, map[string]bool{
		".seconder.yml": true, ".Seconder.YML": true, "review.md": true, "db/1.SQL": true, "billing/a.go": true, "billing": true,
		"docs/REVIEW.md": false, "old/billing/a.go": false, "a.sql.go": false,
	})
	expect(t, mustParse(t, `review: {guide: ""}`).NeedsPerson, map[string]bool{"REVIEW.md": false, "": false})
}

func TestCallsPerson(t *testing.T) {
	for from, want := range map[string][]record.Risk{
		"never": nil, "high": {record.High}, "med": {record.Med, record.High}, "low": {record.Low, record.Med, record.High},
	} {
		p := mustParse(t, "risk: {person_from: "+from+"}")
		for _, risk := range []record.Risk{"", "odd", record.Low, record.Med, record.High} {
			if p.CallsPerson(risk) != slices.Contains(want, risk) {
				t.Errorf("from %s, %q: got %t", from, risk, p.CallsPerson(risk))
			}
		}
	}
}

func TestGlobsMatchAsGitDoes(t *testing.T) {
	dir := t.TempDir()
	git := func(stdin string, args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(stdin)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %s: %v", args[0], err)
		}
		return string(out)
	}
	git("", "init", "-q")
	paths := []string{"a.sql", ".sql", "db/a.sql", "db/b.go", "db/old/a.sql", "x/db/a.sql", "y/db", "dbx/c", "a b", "[id]/p", "x/.env"}
	for _, globs := range [][]string{
		{"*.sql"}, {"/*.sql"}, {"db"}, {"db/"}, {"/db"}, {"db/*"}, {"db/**"}, {"db/*.sql"}, {"**/db"}, {"**/db/*.sql"}, {"db/**/a.sql"},
		{"*"}, {"**"}, {"/**"}, {"*/"}, {"db/**/"}, {"db*"}, {"?.sql"}, {"[a-b].*"}, {"[!a].go"}, {`\[id\]`}, {"a b"}, {".*"},
		{"*.sql", "!db/*"}, {"db", "!*.go"}, {"db/*", "!*.go"}, {"!a.sql", "*.sql"}, {"*", "!*/", "!*.sql"},
	} {
		equal(t, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(strings.Join(globs, "\n")), 0o644), nil)
		ignored := strings.Split(git(strings.Join(paths, "\n"), "check-ignore", "--stdin"), "\n")
		p := mustParse(t, "review: {generated: "+quoteAll(globs)+"}")
		for _, path := range paths {
			if want := slices.Contains(ignored, path); p.IsGenerated(path) != want {
				t.Errorf("%q on %s: git says %t", globs, path, want)
			}
		}
	}
}

func TestABranchMayBeNamedAsACloneHasIt(t *testing.T) {
	p := mustParse(t, `branches: [origin/develop, "remotes/upstream/lts/*", forge/stable, team/next, "*/ship"]`)
	for name, want := range map[string]bool{
		"develop": true, "origin/develop": true, "lts/1": true, "stable": true, "team/next": true, "next": false, "ship": false,
	} {
		if got := p.GatesBranch("refs/heads/"+name, "forge"); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAccentsMatchHoweverTheyAreComposed(t *testing.T) {
	spellings := []string{"caf\u00e9", "cafe\u0301"}
	for _, typed := range append(spellings, "caf?") {
		p := mustParse(t, `{branches: ["`+typed+`"], review: {generated: ["`+typed+`/"]}, risk: {person_paths: ["/`+typed+`/"]}}`)
		for _, name := range spellings {
			if !p.GatesBranch("refs/heads/"+name) || !p.IsGenerated(name+"/a") || !p.NeedsPerson(name+"/a") {
				t.Errorf("%+q does not match %+q under every key", typed, name)
			}
		}
	}
	if !mustParse(t, "review: {guide: "+spellings[0]+".md}").NeedsPerson(spellings[1] + ".md") {
		t.Error("the guide is not recognised")
	}
}
