package checkout_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"seconder/internal/sys/checkout"
)

func TestPruneDiscardsIdleCheckoutsAndNeverOneInUse(t *testing.T) {
	newHome(t)
	var lent []*checkout.Checkout
	for range 4 {
		c, _ := open(t, "shop")
		lent = append(lent, c)
	}
	for _, c := range lent[:3] {
		must(t, c.Close())
	}
	for _, step := range []struct {
		later time.Duration
		kept  []int
	}{{0, []int{0, 1, 2, 3}}, {2 * time.Hour, []int{0, 1, 3}}, {15 * 24 * time.Hour, []int{3}}} {
		must(t, checkout.Prune(time.Now().Add(step.later)))
		for n, c := range lent {
			if _, err := os.Stat(c.Dir()); (err == nil) != slices.Contains(step.kept, n) {
				t.Fatalf("after %v, checkout %d: %v", step.later, n, err)
			}
		}
	}
	if changed, err := lent[3].Changed(); changed != "" || err != nil {
		t.Fatalf("the checkout in use was touched: %s %v", changed, err)
	}
	if _, reused := open(t, "shop"); reused {
		t.Fatal("a pruned slot still had files")
	}
}
