package policy

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes the policy file to an editor. Parse alone checks globs, names and the least durations.
func Schema() (*jsonschema.Schema, error) {
	p := Default()
	text, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	var top map[string]json.RawMessage
	if err := json.Unmarshal(text, &top); err != nil {
		return nil, err
	}
	root := mapping()
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "seconder's policy, " + File
	for _, k := range p.keys() {
		section, leaf := k.split()
		home, defaults := root, top
		if section != "" {
			if root.Properties[section] == nil {
				put(root, section, mapping())
			}
			home, defaults = root.Properties[section], nil
			if err := json.Unmarshal(top[section], &defaults); err != nil {
				return nil, err
			}
		}
		s := k.value.schema()
		s.Description = k.help
		s.Default = defaults[leaf]
		put(home, leaf, s)
	}
	return root, nil
}

// mapping describes a section, which takes no unknown key. Like a list, it may be left with nothing after its colon.
func mapping() *jsonschema.Schema {
	return &jsonschema.Schema{
		Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

func put(in *jsonschema.Schema, name string, s *jsonschema.Schema) {
	in.Properties[name] = s
	in.PropertyOrder = append(in.PropertyOrder, name)
}

// typed describes any single value, since scalar reads 1.10 and true as text.
func typed() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}, MinLength: new(1)}
}

func listOf(item *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"array", "null"}, Items: item}
}

func entriesOf(names []string, required ...string) *jsonschema.Schema {
	entry := mapping()
	entry.Types = nil
	entry.Type = "object"
	entry.Required = required
	for _, name := range names {
		put(entry, name, typed())
	}
	return listOf(entry)
}

func (c choice[T]) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, word := range c.allowed {
		s.Enum = append(s.Enum, string(word))
	}
	return s
}

func (flag) schema() *jsonschema.Schema { return &jsonschema.Schema{Type: "boolean"} }

func (count) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Minimum: new(1.0)}
}

func (s span) schema() *jsonschema.Schema {
	const units = `([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h))+`
	if s.least > 0 {
		return &jsonschema.Schema{Type: "string", Pattern: "^" + units + "$"}
	}
	// YAML reads a bare 0 as a number.
	return &jsonschema.Schema{
		Types:   []string{"string", "integer"},
		Pattern: "^(0|" + units + ")$",
		Minimum: new(0.0),
		Maximum: new(0.0),
	}
}

func (prose) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Types: append(typed().Types, "null")}
}

func (l list) schema() *jsonschema.Schema {
	if l.required {
		return &jsonschema.Schema{Type: "array", Items: typed(), MinItems: new(1)}
	}
	return listOf(typed())
}

func (checks) schema() *jsonschema.Schema { return entriesOf([]string{"name", "run"}, "name", "run") }

func (sections) schema() *jsonschema.Schema {
	return entriesOf([]string{"branches", "heading"}, "heading")
}
