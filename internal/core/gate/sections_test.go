package gate_test

import (
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
)

func TestASectionNeedsItsHeadingAndSomeText(t *testing.T) {
	p, err := policy.Parse([]byte(`drive: {sections: [{branches: "fix/**", heading: Root cause}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for body, filled := range map[string]bool{
		"## Root cause\nA race.":                           true,
		"\ufeff### ROOT  CAUSE:\r\n\r\nA race.\r\n":        true,
		"## Root cause\n### In detail\nA race.":            true,
		"**Root cause:** a race":                           true,
		"## Root cause\n**Races** are bad":                 true,
		"## Root cause\n```\npanic\n```":                   true,
		"":                                                 false,
		"The root cause is a race.":                        false,
		"## Root cause\n\n## Tests\nAll pass.":             false,
		"## Root cause\n<!-- Say why\nit broke -->\n- [ ]": false,
		"<!--\n## Root cause\nA race.":                     false,
		"```\n## Root cause\nA race.\n```":                 false,
	} {
		if missing := gate.MissingSections(p, gate.Pull{Branch: "fix/cache", Body: body}); (len(missing) == 0) != filled {
			t.Errorf("%q: missing %q", body, missing)
		}
	}
	if missing := gate.MissingSections(p, gate.Pull{Branch: "docs/cache"}); len(missing) > 0 {
		t.Errorf("another branch needs %q", missing)
	}
}
