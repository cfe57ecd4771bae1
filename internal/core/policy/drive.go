package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
)

// Drive says how pull requests are taken to their merge.
type Drive struct {
	// Merge is "never", or the name of a forge's method of merging.
	Merge  string   `json:"merge"`
	Checks []string `json:"checks"`
	Label  string   `json:"label"`
	// Forks is "person" or "review".
	Forks    string    `json:"forks"`
	Sections []Section `json:"sections"`

	People         []string `json:"people"`
	OwnCommands    bool     `json:"own_commands"`
	EditedCommands bool     `json:"edited_commands"`

	Stall  time.Duration `json:"stall"`
	Expire time.Duration `json:"expire"`
	Remind time.Duration `json:"remind"`
}

// Section is a heading that the description of a pull request from some branches must have.
type Section struct {
	Branches string `json:"branches"`
	Heading  string `json:"heading"`
}

func defaultDrive() Drive {
	return Drive{
		Merge:    never,
		Checks:   []string{},
		Label:    "hold-for-review",
		Forks:    "person",
		Sections: []Section{},
		People:   []string{},
		Stall:    30 * time.Minute,
		Expire:   36 * time.Hour,
		Remind:   6 * time.Hour,
	}
}

func (d *Drive) keys() []key {
	return []key{
		{"drive.merge", oneOf(&d.Merge, never, "merge", "squash", "rebase"),
			"how the drive merges an admitted pull request: merge, squash or rebase"},
		{"drive.checks", list{to: &d.Checks, check: checkName}, "the forge's checks that must pass first, by name"},
		{"drive.label", prose{&d.Label, cleanLabel}, "the label that shows a hold"},
		{"drive.forks", oneOf(&d.Forks, "person", "review"), "review: a pull request from a fork needs no person"},
		{"drive.sections", sections{&d.Sections}, "what a description must have, such as " + sectionExample},
		{"drive.people", list{to: &d.People, check: checkName}, "the logins that can clear, waive and hold from a comment"},
		{"drive.own_commands", flag{&d.OwnCommands}, "true: also the pull request's author, and the drive's account"},
		{"drive.edited_commands", flag{&d.EditedCommands}, "true: also from a comment that was edited"},
		{"drive.stall", span{&d.Stall, time.Millisecond}, "with no verdict for this long, a person is called"},
		{"drive.expire", span{&d.Expire, time.Millisecond}, "after this long on one head, the drive stops and a person is owed it"},
		{"drive.remind", span{&d.Remind, 0}, "and this much later they are paged once more"},
	}
}

func cleanLabel(label string) (string, error) {
	return strings.TrimSpace(label), checkName(label)
}

func checkName(name string) error {
	if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "\n\r") {
		return errors.New("a name is one line of text, and not an empty one")
	}
	return nil
}

// Merges reports whether the drive merges at all.
func (d Drive) Merges() bool { return d.Merge != never }

// Lists reports whether drive.people names a login.
func (d Drive) Lists(login string) bool {
	if login == "" {
		return false
	}
	return slices.ContainsFunc(d.People, func(listed string) bool {
		return strings.EqualFold(strings.TrimPrefix(listed, "@"), login)
	})
}

// Headings returns the headings that the description of a pull request from a branch must have.
func (d Drive) Headings(branch string) []string {
	var headings []string
	for _, s := range d.Sections {
		applies := matchesBranch(strings.ToLower(s.Branches), strings.ToLower(branch), nil)
		if applies && !slices.Contains(headings, s.Heading) {
			headings = append(headings, s.Heading)
		}
	}
	return headings
}

const sectionExample = `{branches: "fix/**", heading: Root cause}`

// sections is the value of the key drive.sections.
type sections struct{ to *[]Section }

func (s sections) String() string {
	var entries []string
	for _, section := range *s.to {
		entries = append(entries, fmt.Sprintf("{branches: %s, heading: %s}", quote(section.Branches), quote(section.Heading)))
	}
	return bracket(entries)
}

func (s sections) read(node ast.Node) error {
	*s.to = []Section{}
	nodes, err := items(node, "["+sectionExample+"]")
	if err != nil {
		return err
	}
	for _, item := range nodes {
		section, err := readSection(item)
		if err != nil {
			return at(item, err)
		}
		*s.to = append(*s.to, section)
	}
	return nil
}

func readSection(node ast.Node) (Section, error) {
	section := Section{Branches: "**"}
	if _, ok := node.(*ast.MappingNode); ok {
		keys := []key{
			{name: "branches", value: prose{to: &section.Branches}},
			{name: "heading", value: prose{to: &section.Heading}},
		}
		if err := readKeys(node, "", keys); err != nil {
			return Section{}, err
		}
	}
	section.Heading = strings.Trim(section.Heading, "# \t")
	if err := checkName(section.Heading); err != nil {
		return Section{}, errors.New("a section needs a heading; write it as " + sectionExample)
	}
	if err := checkBranchGlob(section.Branches); err != nil {
		return Section{}, err
	}
	return section, nil
}

// wire returns a view of d whose outer fields take the place of its durations in JSON.
func (d *Drive) wire() any {
	type plain Drive
	return &struct {
		*plain
		Stall  *duration `json:"stall"`
		Expire *duration `json:"expire"`
		Remind *duration `json:"remind"`
	}{(*plain)(d), (*duration)(&d.Stall), (*duration)(&d.Expire), (*duration)(&d.Remind)}
}

// MarshalJSON implements json.Marshaler.
func (d Drive) MarshalJSON() ([]byte, error) { return json.Marshal(d.wire()) }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Drive) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, d.wire()) }
