package agents

import "testing"

func TestEachAgentCanBeSetUp(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, name := range Names() {
		parts, err := partsOf(name, "/bin/seconder")
		if err != nil {
			t.Fatal(err)
		}
		if _, ok := parts[0].edit.(serverEdit); !ok {
			t.Errorf("the first part of %s is its %s, and not the MCP server", name, parts[0].what)
		}
	}
}
