package drive

import (
	"strings"
	"testing"
)

func FuzzOnlyACommentsFirstLineCommands(f *testing.F) {
	f.Add("\ufeff`/Seconder waive 0123456789AB an outage`\r\nmore")
	f.Add("/seconder hold after the sale")
	f.Add("see /seconder clear 0123456789ab")
	f.Fuzz(func(t *testing.T, body string) {
		for _, before := range []string{"> ", "As I said:\n", "```\n"} {
			if c, ok := parse(before + body); ok {
				t.Errorf("after %q it is the command %+v", before, c)
			}
		}
		c, ok := parse(body)
		if !ok {
			return
		}
		if again, _ := parse(body + "\n/seconder waive 0123456789ab why"); again != c || strings.Contains(c.verb+c.head+c.reason, "\n") {
			t.Errorf("a later line turns %+v into %+v", c, again)
		}
	})
}
