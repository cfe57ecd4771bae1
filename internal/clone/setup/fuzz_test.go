package setup

import (
	"strings"
	"testing"
)

func FuzzAScriptNamesItsProgram(f *testing.F) {
	f.Add("/home/o'brien/my tools/seconder")
	f.Fuzz(func(t *testing.T, program string) {
		if got := programIn(hooks()[0].script(program)); got != program && !strings.Contains(program, "\n") {
			t.Errorf("got %q", got)
		}
	})
}
