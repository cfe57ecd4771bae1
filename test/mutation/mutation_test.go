// Package mutation breaks each rule of the decision on purpose, and expects a test to fail.
// The broken code exists only in a build overlay.
package mutation

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"seconder/internal/core/gate"
)

var only = flag.String("mutate", "", "try the mutations that match this pattern")

// folders says where under internal each package is that has mutations.
var folders = map[string]string{"gate": "core/gate", "objection": "core/objection", "record": "core/record", "review": "core/review",
	"desk": "desk", "facts": "desk/facts"}

// rules maps each rule to the ways in which it is broken.
func rules() map[string][]mutation {
	all := maps.Clone(gateRules)
	maps.Copy(all, factRules)
	return all
}

func TestEveryRuleHasAMutation(t *testing.T) {
	for _, row := range gate.Rules() {
		if len(gateRules[string(row.Rule)]) == 0 {
			t.Errorf("no mutation breaks the rule %s; add one to gateRules", row.Rule)
		}
	}
}

func TestABrokenRuleFailsATest(t *testing.T) {
	if *only == "" {
		t.Skip("takes minutes; pass -mutate .")
	}
	table, names := rules(), slices.Sorted(maps.Keys(rules()))
	var all []mutation
	for _, rule := range names {
		all = append(all, table[rule]...)
	}
	b := &bench{dir: t.TempDir(), green: map[string]bool{}}
	found := readSources(t)
	for _, m := range all {
		if len(found[m.function][m.condition]) == 0 {
			t.Errorf("%s no longer has `%s`; point the mutation at the condition that took its place", m.function, m.condition)
		}
	}
	if t.Failed() {
		return
	}
	b.overlay = writeOverlay(t, b.dir, b.path("switch"), all, found)
	wanted, err := regexp.Compile(*only)
	check(t, err)
	next, tried, caught := 0, 0, 0
	for _, rule := range names {
		first := next
		next += len(table[rule])
		t.Run(rule, func(t *testing.T) {
			for i, m := range table[rule] {
				if !wanted.MatchString(m.String()) {
					continue
				}
				b.requireGreen(t, m)
				tried++
				output := b.run(t, strconv.Itoa(first+i), m)
				if failed := failure.FindAllStringSubmatch(output, -1); len(failed) == 0 {
					t.Errorf("no test noticed %v\n%s", m, output)
				} else {
					caught++
					t.Logf("%v fails %s", m, failed[len(failed)-1][1])
				}
			}
		})
	}
	fmt.Printf("%d mutations, %d caught\n", tried, caught)
}

// failure matches a test that failed, and not a build or a harness that did.
var failure = regexp.MustCompile(`--- FAIL: (\S+)`)

// bench builds the program and the tests when they are first needed, with every mutation behind a switch.
type bench struct {
	dir, overlay string
	green        map[string]bool
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) built(t *testing.T, name, source string, how ...string) string {
	if _, err := os.Stat(b.path(name)); err != nil {
		cmd := exec.Command("go", append(how, "-overlay", b.overlay, "-ldflags=-s", "-o", b.path(name), source)...)
		cmd.Dir = root(t)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("build %s: %v\n%s", source, err, output)
		}
	}
	return b.path(name)
}

// requireGreen shows that the tests pass with no mutation, so that a failure is the mutation's doing.
func (b *bench) requireGreen(t *testing.T, m mutation) {
	folder, pattern := m.tests()
	if b.green[folder+pattern] {
		return
	}
	if output := b.run(t, "none", m); !strings.HasSuffix(output, "PASS\n") || strings.Contains(output, "no tests to run") {
		t.Fatalf("the tests do not pass with no mutation:\n%s", output)
	}
	b.green[folder+pattern] = true
}

// run returns what the tests print under one mutation.
func (b *bench) run(t *testing.T, number string, m mutation) string {
	folder, pattern := m.tests()
	cmd := exec.Command(b.built(t, filepath.Base(folder)+".test", "./"+folder, "test", "-c", "-vet=off"), "-test.failfast", "-test.run", pattern)
	cmd.Dir, cmd.Env = filepath.Join(root(t), folder), os.Environ()
	if folder == "internal/core/gate" {
		// A rule is to have a test that names it, and not only one that finds it by chance.
		cmd.Args = append(cmd.Args, "-rapid.checks=0")
	}
	if len(m.scripts) > 0 {
		cmd.Env = append(cmd.Env, "SECONDER_TEST_BINARY="+b.built(t, "seconder", "./cmd/seconder", "build"))
	}
	check(t, os.WriteFile(b.path("switch"), []byte(number), 0o644))
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output)
}
