package policy

import (
	"fmt"
	"strings"
)

// YAML spells out every setting. Parse reads the text back as the same policy.
func (p Policy) YAML() string {
	return p.render(func(line string, _ key) string { return line })
}

// Template returns a policy file that holds the defaults, each with a comment.
func Template() []byte {
	const header = "# The rules of this repository's review gate. Every key is optional.\n" +
		"# The copy on the remote's default branch is the one in force.\n"
	return []byte(header + Default().render(func(line string, k key) string {
		return fmt.Sprintf("%-22s # %s", line, k.help)
	}))
}

// render spells out every setting. Each line goes through finish, which may add a comment.
func (p Policy) render(finish func(line string, k key) string) string {
	var out strings.Builder
	open := ""
	for _, k := range p.keys() {
		section, leaf := k.split()
		line := leaf + ": " + k.value.String()
		if section != "" {
			line = "  " + line
			if section != open {
				out.WriteString(section + ":\n")
			}
		}
		open = section
		out.WriteString(finish(line, k) + "\n")
	}
	return out.String()
}
