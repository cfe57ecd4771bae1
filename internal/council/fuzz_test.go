package council

import "testing"

func FuzzScopesOverlapBothWays(f *testing.F) {
	f.Add("src/*.go", `src\pay.go`)
	f.Add("./a/**/b", "a/c*d/../e")
	f.Fuzz(func(t *testing.T, one, other string) {
		a, errA := readScope(one)
		b, errB := readScope(other)
		if errA != nil || errB != nil {
			return
		}
		overlap := func(a, b scope) (found bool) {
			var tree scopeTree
			tree.add(a.names, claim{})
			tree.overlapping(b.names, func(claim) bool { found = true; return false })
			return found
		}
		if !overlap(a, a) || !overlap(scope{}, a) || overlap(a, b) != overlap(b, a) {
			t.Errorf("with itself: %t; with the root: %t; each way: %t, %t", overlap(a, a), overlap(scope{}, a), overlap(a, b), overlap(b, a))
		}
	})
}
