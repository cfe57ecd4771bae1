package pager

import (
	"strings"
	"testing"

	"seconder/internal/core/record"
)

func FuzzOnlyAMessagesFirstWordCommands(f *testing.F) {
	f.Add("/Approve@Shop_Bot C7f3a1")
	f.Add("/waive c7f3a1 an\noutage")
	f.Add("/hold@other c7f3a1")
	f.Fuzz(func(t *testing.T, text string) {
		if c, ours := parse("no "+text, "shop_bot"); ours {
			t.Errorf("after a word it is the command %+v", c)
		}
		c, ours := parse(text, "shop_bot")
		if !ours || c.kind == "" {
			return
		}
		verb := map[record.ExceptionKind]string{record.Clearance: "/approve", record.Waiver: "/waive", record.Hold: "/hold"}[c.kind]
		if first := strings.ToLower(strings.Fields(text)[0]); first != verb && !strings.EqualFold(first, verb+"@shop_bot") {
			t.Errorf("%q is taken for %s", first, verb)
		}
		if again, _ := parse(verb+" "+c.id+" "+c.reason, "shop_bot"); again != c {
			t.Errorf("%+v is read again as %+v", c, again)
		}
	})
}
