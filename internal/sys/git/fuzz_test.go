package git

import (
	"slices"
	"strings"
	"testing"
)

func FuzzATreeHidesNoEntry(f *testing.F) {
	id := strings.Repeat("\x01", 20)
	f.Add("100664 b\x00" + id + "040000 a b\x00" + id)
	f.Add("100644 a\x00" + id + "120000 a\x00" + id)
	f.Fuzz(func(t *testing.T, content string) {
		entries, ok := parseTree(content, len(id))
		if !ok {
			return
		}
		for i, e := range entries {
			if e.name == "" || strings.ContainsAny(e.name, "/\x00") || !IsID(e.ID) || canonical(e.Mode) != e.Mode || i > 0 && entries[i-1].name >= e.name {
				t.Fatalf("entry %d of %+v", i, entries)
			}
		}
		named := func(e treeEntry) bool { return e.name == "last" }
		longer, ok := parseTree(content+"100644 last\x00"+id, len(id))
		if ok == slices.ContainsFunc(entries, named) || ok && (len(longer) != len(entries)+1 || !slices.ContainsFunc(longer, named)) {
			t.Errorf("with one more entry: %+v, %t", longer, ok)
		}
	})
}

func FuzzAMessageOrASignatureAddsNoParent(f *testing.F) {
	tree, parent := strings.Repeat("a", 40), strings.Repeat("b", 40)
	f.Add("parent "+tree+"\n\ntree "+parent, "Ada")
	f.Fuzz(func(t *testing.T, text, name string) {
		if strings.ContainsAny(name, "<>\n") {
			t.Skip()
		}
		c := parseCommit("id", "tree "+tree+"\nparent "+parent+"\nauthor "+name+" <ada@example.invalid> 1 +0000\n"+
			"gpgsig "+strings.ReplaceAll(text, "\n", "\n ")+"\n\n"+text)
		if c.Tree != tree || !slices.Equal(c.Parents, []string{parent}) || c.Email != "ada@example.invalid" || c.Message != strings.TrimRight(text, "\n") {
			t.Errorf("got %+v", c)
		}
		if c := parseCommit("id", text); !strings.Contains(text, c.Tree) {
			t.Errorf("as a whole commit it gives %+v", c)
		}
	})
}
