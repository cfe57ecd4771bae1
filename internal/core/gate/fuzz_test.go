package gate_test

import (
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
)

func FuzzMissingSections(f *testing.F) {
	f.Add("## Root cause\n<!-- why -->\n- [ ]\n")
	f.Add("**Root cause:** a race\r\n```\n# Tests\n```")
	p := policy.Policy{Drive: policy.Drive{Sections: []policy.Section{{Branches: "**", Heading: "Root cause"}}}}
	missing := func(body string) bool { return len(gate.MissingSections(p, gate.Pull{Branch: "fix", Body: body})) > 0 }
	f.Fuzz(func(t *testing.T, body string) {
		if missing("# Root cause\nA race.\n" + body) {
			t.Error("what follows a filled section empties it")
		}
		if !strings.Contains(body+"-", "-->") && !missing("# Root cause\n<!--"+body+"-->") {
			t.Error("a comment fills the section")
		}
		if !strings.Contains(body, "<!--") && !strings.Contains(strings.ToLower(body), "cause") && !missing(body) {
			t.Error("the section is found without its name")
		}
	})
}
