package view_test

import (
	"encoding/json"
	"strings"
	"testing"

	"seconder/internal/ui/view"
)

func TestJSONSpellsOutControlsAndDecodesUnchanged(t *testing.T) {
	const text = "é <a> \x1b[2J \u009b2J \u202e \x7f \U000e0041"
	var out strings.Builder
	if err := view.JSON(&out, text); err != nil {
		t.Fatal(err)
	}
	if want := `"é <a> \u001b[2J \u009b2J \u202e \u007f \udb40\udc41"` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text {
		t.Errorf("decoded to %q, %v", back, err)
	}
}
