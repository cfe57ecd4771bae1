package policy

import (
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzPersonPaths(f *testing.F) {
	f.Add("*.sql", "db/tips.SQL")
	f.Add("/billing/", "billing/fee.go")
	f.Add("{a,b}/**", "a/[c]")
	f.Fuzz(func(t *testing.T, glob, path string) {
		if checkPathGlob(glob) != nil || !fs.ValidPath(path) || path == "." || !utf8.ValidString(glob) {
			t.Skip()
		}
		needs := func(path string, globs ...string) bool {
			return Policy{Risk: Risk{PersonPaths: globs}}.NeedsPerson(path)
		}
		if needs(path, glob) && !strings.EqualFold(path, File) && !needs(path+"/inside", glob) {
			t.Error("a folder matches, and what is in it does not")
		}
		if !needs(File, glob) {
			t.Error("the glob frees the policy")
		}
		if !strings.ContainsAny(path, `\*?[]{}`) && !needs(path, glob, "/"+path) {
			t.Error("a path that is listed last does not match")
		}
	})
}
