package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

const checkExample = "{name: test, run: go test ./...}"

// checks is the value of the key checks.
type checks struct{ to *[]Check }

func (c checks) String() string {
	var entries []string
	for _, check := range *c.to {
		entries = append(entries, fmt.Sprintf("{name: %s, run: %s}", quote(check.Name), quote(check.Run)))
	}
	return bracket(entries)
}

func (c checks) read(node ast.Node) error {
	nodes, err := items(node, "["+checkExample+"]")
	if err != nil {
		return err
	}
	*c.to = []Check{}
	for _, item := range nodes {
		check, err := readCheck(item)
		if err != nil {
			return at(item, err)
		}
		if slices.ContainsFunc(*c.to, func(earlier Check) bool { return earlier.Name == check.Name }) {
			return at(item, fmt.Errorf("two checks are named %q; rename one", check.Name))
		}
		*c.to = append(*c.to, check)
	}
	return nil
}

func readCheck(node ast.Node) (Check, error) {
	var check Check
	if _, ok := node.(*ast.MappingNode); ok {
		keys := []key{
			{name: "name", value: prose{to: &check.Name}},
			{name: "run", value: prose{to: &check.Run}},
		}
		if err := readKeys(node, "", keys); err != nil {
			return check, err
		}
	}
	if strings.TrimSpace(check.Name) == "" || strings.TrimSpace(check.Run) == "" {
		return check, errors.New("a check needs a name and a command; write it as " + checkExample)
	}
	return check, nil
}
