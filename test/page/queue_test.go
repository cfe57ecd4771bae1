package page_test

import (
	"net/http"
	"strings"
	"testing"

	"seconder/test/world"
)

func TestTheQueueSaysFirstWhyItCallsAPerson(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{Policy: "review: {max_rounds: 1}\n"})
	next(w, author, "Split the bill", world.Files{"split.go": "total / n\n"}, world.Rejection("split.go", "total / n"))
	link, _ := w.Person().UI()
	p := expect(t, w.Visitor().Get(link), http.StatusOK, "(1) Needs you", "round-limit", "changes-requested")
	if strings.Index(p.HTML, "round-limit") > strings.Index(p.HTML, "changes-requested") {
		t.Fatalf("the author's reason comes first:\n%s", p.HTML)
	}
}
