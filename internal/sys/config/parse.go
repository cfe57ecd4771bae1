package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"seconder/internal/core/policy"
)

// fault is something wrong at a line of the file.
type fault struct {
	line    int
	message string
}

func faultAt(node ast.Node, format string, args ...any) *fault {
	return &fault{node.GetToken().Position.Line, fmt.Sprintf(format, args...)}
}

// reader walks the syntax tree, which alone keeps order, lines, and values such as 4.10 as they were typed.
// It keeps the first fault.
type reader struct{ fault *fault }

func (r *reader) fail(node ast.Node, format string, args ...any) {
	if r.fault == nil {
		r.fault = faultAt(node, format, args...)
	}
}

func parse(text []byte) (Config, *fault) {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return Config{}, &fault{1, "the file is not UTF-8 text; save it as UTF-8"}
	}
	clean := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(text), "\ufeff"))
	file, err := parser.ParseBytes([]byte(clean), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line, cause := syntax.GetToken().Position.Line, ""
		if lines := strings.Split(clean, "\n"); 0 < line && line <= len(lines) {
			cause = policy.Pasted(lines[line-1])
		}
		return Config{}, &fault{line, cmp.Or(cause, "not valid YAML: "+syntax.GetMessage())}
	}
	if err != nil {
		return Config{}, &fault{1, "not valid YAML: " + err.Error()}
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(documents) == 0 {
		return Config{}, nil
	}
	if len(documents) > 1 {
		return Config{}, faultAt(documents[1].Body, "a second YAML document starts here; remove the --- above it")
	}
	var r reader
	cfg := r.config(documents[0].Body)
	return cfg, r.fault
}

func (r *reader) config(node ast.Node) (cfg Config) {
	for _, pair := range r.pairs(node, "the file") {
		switch key := r.text(pair.Key, "a key"); key {
		case "by":
			for _, name := range r.list(pair.Value, key) {
				name = strings.ToLower(strings.TrimSpace(name))
				if name == "" {
					r.fail(pair.Key, "by has an empty name; remove it")
				} else if strings.Contains(name, ":") {
					r.fail(pair.Key, "by takes reviewers that this machine launches; name %q in the policy's review.by", name)
				}
				cfg.By = append(cfg.By, name)
			}
		case "reviewers":
			for _, entry := range r.pairs(pair.Value, key) {
				reviewer := r.reviewer(entry)
				if slices.ContainsFunc(cfg.Reviewers, func(other Reviewer) bool { return other.Name == reviewer.Name }) {
					r.fail(entry.Key, "reviewer %q is defined twice; letter case does not tell names apart", reviewer.Name)
				}
				cfg.Reviewers = append(cfg.Reviewers, reviewer)
			}
		case "forges":
			for _, entry := range r.pairs(pair.Value, key) {
				cfg.Forges = append(cfg.Forges, r.forge(entry, cfg.Forges))
			}
		case "pages":
			cfg.Pages = r.people(pair.Value)
		case "tracker":
			cfg.Tracker = r.tracker(pair)
		default:
			r.fail(pair.Key, "unknown key %q; the keys are by, reviewers, tracker, forges and pages", key)
		}
	}
	return cfg
}

func (r *reader) tracker(entry *ast.MappingValueNode) (command []string) {
	for _, pair := range r.pairs(entry.Value, "tracker") {
		if key := r.text(pair.Key, "a key"); key != "command" {
			r.fail(pair.Key, "unknown key %q; the tracker's one key is command", key)
		}
		command = r.list(pair.Value, "command")
	}
	if len(command) == 0 || command[0] == "" {
		r.fail(entry.Key, "tracker names no program; write tracker: {command: [gh, issue, view]}")
	}
	return command
}

func (r *reader) reviewer(entry *ast.MappingValueNode) Reviewer {
	reviewer := Reviewer{Name: strings.ToLower(r.text(entry.Key, "a reviewer's name"))}
	if reviewer.Name == "auto" || !regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`).MatchString(reviewer.Name) {
		r.fail(entry.Key, "%q cannot name a reviewer; use letters, digits, dots, dashes and underscores, and not auto",
			reviewer.Name)
	}
	for _, pair := range r.pairs(entry.Value, "reviewer "+reviewer.Name) {
		switch key := r.text(pair.Key, "a key"); key {
		case "model":
			reviewer.Model = strings.TrimSpace(r.text(pair.Value, key))
		case "vendor":
			reviewer.Vendor = r.vendor(pair.Value)
		case "command":
			reviewer.Command = r.list(pair.Value, key)
			if len(reviewer.Command) == 0 || reviewer.Command[0] == "" {
				r.fail(pair.Key, "command names no program; write command: [/path/to/program, arg]")
			}
		case "env":
			reviewer.Env = r.variables(pair.Value)
		case "api":
			reviewer.API = r.api(pair.Value)
		case "base_url":
			reviewer.BaseURL = r.url(pair.Value, key)
		case "key_env":
			reviewer.KeyEnv = r.variable(pair.Value, key)
		case "max_tokens":
			reviewer.MaxTokens = r.maxTokens(pair.Value)
		case "key", "api_key":
			r.fail(pair.Key, "a key is not kept in this file; put it in a variable, and write key_env: MY_API_KEY")
		default:
			r.fail(pair.Key, "unknown key %q; a reviewer's keys are "+
				"model, vendor, command, env, api, base_url, key_env and max_tokens", key)
		}
	}
	r.checkKind(entry.Key, reviewer)
	return reviewer
}

// vendor refuses slips of typing, since a misspelt vendor would count as different from the author's vendor.
func (r *reader) vendor(node ast.Node) string {
	name := strings.ToLower(strings.TrimSpace(r.text(node, "vendor")))
	if regexp.MustCompile(`^\pP|[.,;:!?"'“”‘’]$|[\x{FF01}-\x{FF5E}]`).MatchString(name) {
		r.fail(node, "vendor %q has stray punctuation or full-width letters; write the plain name, as in vendor: anthropic", name)
	}
	return name
}

func (r *reader) variables(node ast.Node) []string {
	names := r.list(node, "env")
	for _, name := range names {
		switch {
		case !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name):
			// The entry is not repeated: it may hold a key.
			r.fail(node, "env takes names of variables, without values; write env: [MY_API_KEY]")
		case strings.HasPrefix(name, "GIT_") || name == "COPILOT_ALLOW_ALL" || name == "GEMINI_CLI_TRUST_WORKSPACE":
			r.fail(node, "%s would let a reviewer reach the author's repository or run the change's hooks; remove it from env",
				name)
		}
	}
	return names
}

func (r *reader) pairs(node ast.Node, what string) []*ast.MappingValueNode {
	switch node := node.(type) {
	case *ast.MappingNode:
		return node.Values
	case *ast.NullNode:
	default:
		r.wrongKind(node, what, "keys with values, as in {key: value}")
	}
	return nil
}

func (r *reader) list(node ast.Node, what string) (items []string) {
	switch node := node.(type) {
	case *ast.SequenceNode:
		for _, item := range node.Values {
			items = append(items, r.text(item, "each item of "+what))
		}
	case *ast.NullNode:
	default:
		r.wrongKind(node, what, "a list, as in "+what+": [first, second]")
	}
	return items
}

func (r *reader) text(node ast.Node, what string) string {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value
	default:
		r.wrongKind(node, what, "text")
		return ""
	}
}

func (r *reader) wrongKind(node ast.Node, what, want string) {
	switch node.(type) {
	case *ast.AnchorNode, *ast.AliasNode, *ast.MergeKeyNode, *ast.TagNode:
		r.fail(node, "YAML anchors, aliases and tags are not read here; write the value out")
	case *ast.NullNode:
		r.fail(node, "%s has no value; give it %s, or remove it", what, want)
	default:
		r.fail(node, "%s must be %s", what, want)
	}
}
