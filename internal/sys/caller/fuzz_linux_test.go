package caller

import "testing"

// A process chooses its own name, and must not be able to name another parent or a terminal with it.
func FuzzANameChangesNoOtherField(f *testing.F) {
	f.Add("claude")
	f.Add("x) R 1 1 1 34816 (\n")
	f.Fuzz(func(t *testing.T, name string) {
		got, err := parseStat(9, "9 ("+name+") S 7 9 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 4242 0 0\n")
		if err != nil || got.name != name || got.parent != 7 || got.start != 4242 || got.terminal || got.zombie {
			t.Errorf("got %+v, %v", got, err)
		}
		if got, err := parseStat(9, name); err == nil && got.pid != 9 {
			t.Errorf("as a whole line it gives %+v", got)
		}
	})
}
