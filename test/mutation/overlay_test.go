package mutation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mutation forces a condition, wherever it occurs in one function, to a value.
type mutation struct {
	// function is a folder under internal and a name, as in "gate.approved".
	function, condition string
	value               bool
	// scripts are the ones that should notice. Without any, the tests of the function's own package should.
	scripts []string
}

func always(function, condition string, scripts ...string) mutation {
	return mutation{function, condition, true, scripts}
}

func never(function, condition string, scripts ...string) mutation {
	return mutation{function, condition, false, scripts}
}

// randomHistories, in place of a script, asks the model test to notice.
const randomHistories = "random histories"

// tests returns the package whose tests should notice, and a pattern for them.
func (m mutation) tests() (folder, pattern string) {
	if slices.Contains(m.scripts, randomHistories) {
		return "test/model", "."
	} else if len(m.scripts) > 0 {
		return "test/scripts", "^TestScripts$/^(" + strings.Join(m.scripts, "|") + ")$"
	}
	folder, _, _ = strings.Cut(m.function, ".")
	return "internal/" + folders[folder], "."
}

func (m mutation) String() string {
	return fmt.Sprintf("%s with `%s` forced to %t", m.function, m.condition, m.value)
}

// span is where a condition is in a file.
type span struct {
	file       string
	start, end int
}

// sources maps each function, named as in a mutation, to the text and place of each expression in it.
type sources map[string]map[string][]span

func readSources(t *testing.T) sources {
	all := sources{}
	for name, folder := range folders {
		files, err := filepath.Glob(filepath.Join(root(t), "internal", folder, "*.go"))
		check(t, err)
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
			text, err := os.ReadFile(file)
			check(t, err)
			tree, err := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
			check(t, err)
			for _, declaration := range tree.Decls {
				if f, ok := declaration.(*ast.FuncDecl); ok {
					all.add(name+"."+f.Name.Name, f.Body, file, text, tree.FileStart)
				}
			}
		}
	}
	return all
}

func (s sources) add(function string, body ast.Node, file string, text []byte, origin token.Pos) {
	if s[function] == nil {
		s[function] = map[string][]span{}
	}
	assigned := map[ast.Expr]bool{}
	for node := range ast.Preorder(body) {
		if assignment, ok := node.(*ast.AssignStmt); ok {
			for _, target := range assignment.Lhs {
				assigned[target] = true
			}
		} else if e, ok := node.(ast.Expr); ok && !assigned[e] {
			at := span{file, int(e.Pos() - origin), int(e.End() - origin)}
			source := string(text[at.start:at.end])
			s[function][source] = append(s[function][source], at)
		}
	}
}

// switchSource is added to each mutated package. The number of the mutation in force is in a
// file, since a test's commands get none of its environment.
const switchSource = `package %s

import "os"

var mutationInForce, _ = os.ReadFile(%q)

func mutated(number string) bool { return number == string(mutationInForce) }
`

// writeOverlay writes copies of the sources that hold every mutation behind a switch, so that one
// build serves for all. It returns the file for go's -overlay flag.
func writeOverlay(t *testing.T, dir, switchFile string, mutations []mutation, found sources) string {
	type insertion struct {
		at, rank int
		text     string
	}
	insertions := map[string][]insertion{}
	for number, m := range mutations {
		guard := map[bool]string{true: `(mutated("%d") || (`, false: `(!mutated("%d") && (`}[m.value]
		for _, s := range found[m.function][m.condition] {
			// Of two conditions that start together, the longer one must open first.
			insertions[s.file] = append(insertions[s.file], insertion{s.start, -s.end, fmt.Sprintf(guard, number)}, insertion{s.end, 0, "))"})
		}
	}
	replace := map[string]string{}
	put := func(original string, text []byte) {
		replace[original] = filepath.Join(dir, filepath.Base(filepath.Dir(original))+"-"+filepath.Base(original))
		check(t, os.WriteFile(replace[original], text, 0o644))
	}
	for file, list := range insertions {
		text, err := os.ReadFile(file)
		check(t, err)
		slices.SortFunc(list, func(a, b insertion) int { return cmp.Or(b.at-a.at, b.rank-a.rank) })
		for _, i := range list {
			text = slices.Insert(text, i.at, []byte(i.text)...)
		}
		put(file, text)
		folder := filepath.Dir(file)
		put(filepath.Join(folder, "mutated.go"), fmt.Appendf(nil, switchSource, filepath.Base(folder), switchFile))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	check(t, err)
	path := filepath.Join(dir, "overlay.json")
	check(t, os.WriteFile(path, overlay, 0o644))
	return path
}

func root(t *testing.T) string {
	path, err := filepath.Abs("../..")
	check(t, err)
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
