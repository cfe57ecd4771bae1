package council

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// everyPair is the rule for duplicates, with no filter.
func everyPair(all []objective, i int) match {
	units := func(o objective) []uint16 { return utf16.Encode([]rune(o.key)) }
	o := all[i]
	if len(units(o)) < 4 {
		return match{}
	}
	if j := slices.IndexFunc(all[:i], func(p objective) bool { return p.key == o.key }); j >= 0 {
		return match{likeness: same, peer: j}
	}
	hasMore := func(a, b objective) bool {
		return slices.ContainsFunc(a.identifiers, func(id int32) bool { return !slices.Contains(b.identifiers, id) })
	}
	for j, p := range all[:i] {
		a, b := units(o), units(p)
		if len(b) < 4 || hasMore(o, p) && hasMore(p, o) {
			continue
		}
		left, shared := map[[2]uint16]int{}, 0
		for k := range len(a) - 1 {
			left[[2]uint16(a[k:])]++
		}
		for k := range len(b) - 1 {
			if left[[2]uint16(b[k:])]--; left[[2]uint16(b[k:])] >= 0 {
				shared++
			}
		}
		switch score := float64(2*shared) / float64(len(a)+len(b)-2); {
		case len(b) >= 12 && strings.Contains(o.key, p.key):
			return match{likeness: contains, peer: j}
		case len(a) >= 12 && strings.Contains(p.key, o.key):
			return match{likeness: contained, peer: j}
		case score >= 0.8:
			return match{similar, j, score}
		}
	}
	return match{}
}

func TestDuplicateSearchAgreesWithEveryPair(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("fix the cache test tests flaky a aa on linux windows parser v1 v2 c++ a/b 캐시 테스트 𠀀𠀁 !"))
	rapid.Check(t, func(t *rapid.T) {
		// Edits of one text land on both sides of each threshold.
		base, numbers := rapid.SliceOfN(words, 1, 120).Draw(t, "base"), numbering{}
		var all []objective
		for range rapid.IntRange(2, 25).Draw(t, "lanes") {
			from := rapid.IntRange(0, len(base)).Draw(t, "from")
			to := rapid.IntRange(from, len(base)).Draw(t, "to")
			all = append(all, numbers.read(strings.Join(slices.Concat(base[:from], rapid.SliceOfN(words, 0, 8).Draw(t, "edit"), base[to:]), " ")))
		}
		fast := newPeers(all)
		for i := range all {
			if got, want := fast.find(i), everyPair(all, i); got != want {
				t.Fatalf("objective %d: want %+v, got %+v", i, want, got)
			}
		}
	})
}

func TestScopeSearchAgreesWithEveryPair(t *testing.T) {
	segments := rapid.SampledFrom(strings.Fields("a b ab a.go b.go c d e f g h i . * a* *.go ?b **"))
	paths := rapid.Map(rapid.SliceOfN(segments, 1, 4), func(s []string) string { return strings.Join(s, "/") })
	overlap := func(a, b string) bool {
		x, _ := readScope(a)
		y, _ := readScope(b)
		for i := range min(len(x.names), len(y.names)) {
			if !x.names[i].meets(y.names[i]) {
				return false
			}
		}
		return true
	}
	rapid.Check(t, func(t *rapid.T) {
		var packets, want []string
		lanes := rapid.SliceOfN(rapid.SliceOfN(paths, 1, 3), 2, 20).Draw(t, "lanes")
		for n, scopes := range lanes {
			packets = append(packets, scoped(fmt.Sprint(n), scopes...))
			for m, earlier := range lanes[:n] {
				for i, a := range scopes {
					for _, b := range earlier {
						if overlap(a, b) {
							want = append(want, fmt.Sprintf(`lanes[%d]: work.writeScope[%d] %q of lane "%d" overlaps %q of lane "%d";`, n, i, a, n, b, m))
						}
					}
				}
			}
		}
		r, err := Check([]byte(set(packets...)), Options{ValidateOnly: true})
		if err != nil || len(r.Errors) != min(len(want), maxErrors+1) || len(want) <= maxErrors && !slices.EqualFunc(r.Errors, want, strings.HasPrefix) {
			t.Fatalf("want %q, got %q, %v", want, r.Errors, err)
		}
	})
}
