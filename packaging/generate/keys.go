package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A page that is written by hand has its generated table between these two lines.
const (
	tableStart = "<!-- Do not edit: go run ./packaging/generate writes this table. -->\n"
	tableEnd   = "<!-- End of the generated table. -->\n"
)

// withTable returns a page with its generated table replaced.
func withTable(repo fs.FS, path, table string) ([]byte, error) {
	page, err := fs.ReadFile(repo, path)
	if err != nil {
		return nil, err
	}
	before, rest, _ := strings.Cut(string(page), tableStart)
	_, after, found := strings.Cut(rest, tableEnd)
	if !found {
		return nil, fmt.Errorf("%s has no place for its table; add these lines:\n%s%s", path, tableStart, tableEnd)
	}
	return []byte(before + tableStart + "\n" + table + "\n" + tableEnd + after), nil
}

func readSchema(repo fs.FS, path string) (*jsonschema.Schema, error) {
	text, err := fs.ReadFile(repo, path)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return &schema, nil
}

func policyTable(schema *jsonschema.Schema) string {
	var table strings.Builder
	table.WriteString("| Key | Takes | Default | |\n|---|---|---|---|\n")
	for _, k := range keysUnder(schema, schema, "") {
		fmt.Fprintf(&table, "| `%s` | %s | `%s` | %s |\n", k.name, takes(k.schema), k.schema.Default, escape(k.description))
	}
	return table.String()
}

func configTable(schema *jsonschema.Schema) string {
	var table strings.Builder
	table.WriteString("| Key | |\n|---|---|\n")
	for _, k := range keysUnder(schema, schema, "") {
		fmt.Fprintf(&table, "| `%s` | %s |\n", k.name, escape(k.description))
	}
	return table.String()
}

// key is one row of a table of settings.
type key struct {
	// name is dotted, as in "gate.push".
	name        string
	description string
	schema      *jsonschema.Schema
}

// takes says what kind of value a policy key has.
func takes(schema *jsonschema.Schema) string {
	switch {
	case len(schema.Enum) > 0:
		var words []string
		for _, word := range schema.Enum {
			words = append(words, fmt.Sprintf("`%v`", word))
		}
		return strings.Join(words, ", ")
	case schema.Items != nil:
		return "a list"
	case schema.Pattern != "":
		// Only durations have a pattern in the policy's schema.
		return "a duration"
	case schema.Type == "boolean":
		return "`true`, `false`"
	case schema.Type == "integer":
		return "a number"
	}
	return "text"
}

// keysUnder lists the described keys of a mapping at every depth. NAME stands for a key that the user chooses.
func keysUnder(root, mapping *jsonschema.Schema, prefix string) []key {
	if mapping.Properties == nil && mapping.AdditionalProperties != nil {
		return keysUnder(root, resolve(root, mapping.AdditionalProperties), prefix+"NAME.")
	}
	names := mapping.PropertyOrder
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(mapping.Properties))
	}
	var keys []key
	for _, name := range names {
		property := mapping.Properties[name]
		k := key{name: prefix + name, description: property.Description, schema: resolve(root, property)}
		if k.description == "" {
			k.description = k.schema.Description
		}
		below := keysUnder(root, k.schema, k.name+".")
		// A section that has no description is known by its keys.
		if k.description != "" || len(below) == 0 {
			keys = append(keys, k)
		}
		keys = append(keys, below...)
	}
	return keys
}

// resolve follows a reference to one of the root's definitions.
func resolve(root, schema *jsonschema.Schema) *jsonschema.Schema {
	if schema.Ref == "" {
		return schema
	}
	return root.Definitions[strings.TrimPrefix(schema.Ref, "#/definitions/")]
}
