package policy

import (
	"fmt"
	"slices"
	"strings"
)

// unknownKey explains a name that is not a key of the section, with the likeliest cure.
func unknownKey(section, name string, keys []key) error {
	full := strings.TrimPrefix(section+"."+name, ".")
	var here, leaves []string
	for _, k := range keys {
		home, leaf := k.split()
		switch {
		case k.name == name && home != "":
			return fmt.Errorf("unknown key %q; under %s: write %s: on an indented line", full, home, leaf)
		case home == section:
			here = append(here, leaf)
		case section == "":
			here = append(here, home)
		}
		leaves = append(leaves, leaf)
	}
	here = slices.Compact(here)
	i := slices.Index(leaves, name)
	if i >= 0 && strings.Contains(keys[i].name, ".") {
		home, _ := keys[i].split()
		return fmt.Errorf("unknown key %q; %s belongs under %s:, indented", full, name, home)
	}
	if i >= 0 || isSection(name, keys) {
		return fmt.Errorf("unknown key %q; %s belongs at the top level, not indented", full, name)
	}
	if near := nearest(name, here); near != "" {
		return fmt.Errorf("unknown key %q; did you mean %s?", full, near)
	}
	return fmt.Errorf("unknown key %q; use %s", full, either(here))
}

// nearest returns the word that typed is most likely a slip for, or "".
func nearest(typed string, words []string) string {
	typed = strings.ToLower(typed)
	best, least := "", 3
	for _, word := range words {
		if len(typed) > 2*len(word)+2 || len(typed) < 2 {
			continue
		}
		d := distance(typed, word)
		if strings.HasPrefix(typed, word) || strings.HasPrefix(word, typed) {
			d = min(d, 1)
		}
		if d < least && 2*d <= len(word) {
			best, least = word, d
		}
	}
	return best
}

// distance counts the bytes to insert, delete or replace to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replaced := diagonal
			if a[i] != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// either joins two or more words as "a, b or c".
func either(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
