package facts

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"seconder/internal/sys/git"
	"seconder/internal/sys/secret"
)

// cleanSet remembers the latest commits and files in which no secret was found, so that the next
// command does not scan them again.
type cleanSet struct {
	store *git.Store
	names []string
	grown bool
}

const (
	cleanMemo = "without-secrets"
	mostClean = 2000
)

// rulesStamp starts the memo, which says nothing once the rules have changed.
func rulesStamp() string { return fmt.Sprintf("%08x\n", crc32.ChecksumIEEE([]byte(secret.Rules()))) }

func loadClean(store *git.Store) *cleanSet {
	set := &cleanSet{store: store}
	if names, current := strings.CutPrefix(string(store.Memo(cleanMemo)), rulesStamp()); current {
		set.names = strings.Fields(names)
	}
	return set
}

func (c *cleanSet) has(name string) bool { return slices.Contains(c.names, name) }

func (c *cleanSet) add(name string) {
	oldest := max(0, len(c.names)+1-mostClean)
	c.names = append(c.names[oldest:], name)
	c.grown = true
}

func (c *cleanSet) save() {
	if c.grown {
		c.store.SaveMemo(cleanMemo, []byte(rulesStamp()+strings.Join(c.names, "\n")))
	}
}
