package patch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A file's name and content are the author's, and must not pass for the patch's own lines.
func FuzzAnAddedFileIsReadBack(f *testing.F) {
	f.Add("fee.go", "package fee")
	f.Add("a b/\"é\n", "++ b/x\n@@ -1 +1 @@\ndiff --git a/x b/x\r\n\\ No newline")
	f.Fuzz(func(t *testing.T, path, content string) {
		if path == "" {
			t.Skip()
		}
		was, now := asGitWrites("a/"+path), asGitWrites("b/"+path)
		lines := strings.Split(content, "\n")
		files, err := Split(fmt.Sprintf("diff --git %s %s\nnew file mode 100644\n--- /dev/null\n+++ %s\n@@ -0,0 +1,%d @@\n+%s\n",
			was, now, now, len(lines), strings.Join(lines, "\n+")))
		if err != nil || len(files) != 1 || files[0].Path != path {
			t.Fatalf("got %+v, %v", files, err)
		}
		var want []Line
		for i, line := range lines {
			want = append(want, Line{Op: '+', Text: line, New: i + 1})
		}
		if hunks := files[0].Hunks(); len(hunks) != 1 || !slices.Equal(hunks[0].Lines, want) {
			t.Errorf("got %+v", hunks)
		}
	})
}

func asGitWrites(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		switch at := strings.IndexByte("\a\b\t\n\v\f\r\"\\", b); {
		case at >= 0:
			fmt.Fprintf(&quoted, `\%c`, `abtnvfr"\`[at])
		case b < ' ' || b > '~':
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.String() == name {
		return name
	}
	return `"` + quoted.String() + `"`
}
