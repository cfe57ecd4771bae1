package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"seconder/internal/core/policy"
	"seconder/internal/sys/config"
)

func schemaOf(kind string) *jsonschema.Schema {
	return must(readSchema(os.DirFS(top), "packaging/schema/"+kind+".schema.json"))
}

func decode(text string) (value any) {
	if err := json.Unmarshal(must(yaml.YAMLToJSON([]byte(text))), &value); err != nil {
		panic(err)
	}
	return value
}

func loadConfig(t *testing.T, text string) (config.Config, error) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	path := must(config.Path())
	if err := os.Mkdir(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return config.Load()
}

// agree checks that the schema and seconder both take the text, or both refuse it.
func agree(t *testing.T, kind, text string, valid bool) {
	t.Helper()
	var byProgram error
	if kind == "policy" {
		_, byProgram = policy.Parse([]byte(text))
	} else {
		_, byProgram = loadConfig(t, text)
	}
	bySchema := must(schemaOf(kind).Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})).Validate(decode(text))
	if (byProgram == nil) != valid || (bySchema == nil) != valid {
		t.Errorf("this %s should be valid: %t\n%s\nseconder: %v\nschema: %v", kind, valid, text, byProgram, bySchema)
	}
}

func TestTheExamplesInTheDocsAreValid(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	// Some examples show only the lines to add under another.
	around := map[string]string{
		"slack": "pages:\n owner:\n  ", "webhook": "pages:\n owner:\n  ", "command": "pages:\n owner:\n  ",
		"project": "forges:\n  acme/shop:\n    token_env: TOKEN\n",
	}
	seen := map[string]int{}
	for _, page := range pages(t) {
		for _, block := range blocks.FindAllStringSubmatch(read(page), -1) {
			key := regexp.MustCompile(`(?m)^\s*(\w+):`).FindStringSubmatch(block[1])[1]
			kind := "config"
			if schemaOf("policy").Properties[key] != nil {
				kind = "policy"
			}
			seen[kind]++
			t.Run(page, func(t *testing.T) { agree(t, kind, around[key]+block[1], true) })
		}
	}
	if seen["policy"] == 0 || seen["config"] == 0 {
		t.Errorf("found these examples, and expected both kinds: %v", seen)
	}
}

func TestSchemasAgreeWithSeconder(t *testing.T) {
	for _, text := range []string{
		string(policy.Template()), "gate:\nbranches:\n", "gate: {wait: 0}", "review: {timeout: 1h30m, guide: ''}",
		"branches: [1.10]", "checks: [{name: always, run: true}]", "drive: {sections: [{heading: Why}]}",
	} {
		agree(t, "policy", text, true)
	}
	for _, text := range []string{
		"modes: advise", "mode: strict", "gate: {commit: 'true'}", "gate: {wait: 5}", "gate: {waits: 5m}", "review: {timeout: 0}",
		"review: {approvals: 0}", "review: {approvals: 1.5}", "review: {by: []}", "branches: main", "branches: ['']",
		"checks: [{name: test}]", "checks: [make]", "drive: {sections: [{branches: fix}]}",
	} {
		agree(t, "policy", text, false)
	}
	for _, text := range []string{"reviewers:\n", "reviewers:\n  codex:\n", "reviewers: {mine: {command: [sleep, 1]}}"} {
		agree(t, "config", text, true)
	}
	for _, text := range []string{
		"reviewer: {}", "by: ['role:reviewer']", "tracker: {}", "reviewers: {auto: {}}", "reviewers: {a: {key: secret}}",
		"reviewers: {a: {command: []}}", "reviewers: {a: {api: openai, model: m}}", "reviewers: {a: {max_tokens: 9}}",
		"reviewers: {a: {api: openai, model: m, base_url: 'http://h', command: [c]}}",
		"reviewers: {a: {api: openai, model: m, base_url: 'http://u:p@h'}}",
		"forges: {shop: {token_env: T}}", "forges: {a/b: {token_env: ghp_x}}", "forges: {a/b: {app_id: 1}}",
		"forges: {a/b: {kind: gitea, token_env: T}}", "forges: {a/b: {token_env: T, app_id: 1, app_key: /k}}",
		"pages: {a: {projects: [shop]}}", "pages: {a: {slack: {token_env: T}}}", "pages: {a: {webhook: {url_env: U}}}",
		"pages: {a: {telegram: {token_env: T, user_id: ann}}}",
	} {
		agree(t, "config", text, false)
	}
}

const everyKey = `
by: [mine]
tracker: {command: [gh]}
reviewers:
  mine: {command: [review], vendor: acme, env: [KEY]}
  gpt: {api: openai, model: gpt-5, base_url: "http://localhost/v1", key_env: KEY, max_tokens: 100}
forges:
  acme/shop: {kind: gitea, url: "http://localhost", token_env: TOKEN, project: shop, webhook_secret_env: SECRET}
  acme/till: {app_id: 1, app_key: /app.pem}
pages:
  ann:
    slack: {url_env: URL, user_id: U012AB3CD}
    telegram: {token_env: TOKEN, user_id: 1, chat_id: -2, base_url: "http://localhost"}
    webhook: {url_env: URL, secret_env: SECRET}
    command: [notify]
    projects: [shop]
  bo:
    slack: {token_env: TOKEN, channel: C1, base_url: "http://localhost"}
`

// The configuration's schema is written by hand. One file ties it to the Go types: it must use each key of the schema and fill each field.
func TestTheConfigSchemaHasEachField(t *testing.T) {
	agree(t, "config", everyKey, true)
	used := map[string]bool{}
	root := schemaOf("config")
	markKeys(used, root, root, "", decode(everyKey))
	markFields(used, reflect.ValueOf(must(loadConfig(t, everyKey))))
	for name, is := range used {
		if !is {
			t.Errorf("everyKey leaves out %s; the schema, the parser and everyKey must have the same keys", name)
		}
	}
}

func markKeys(used map[string]bool, root, schema *jsonschema.Schema, path string, value any) {
	schema = resolve(root, schema)
	given, _ := value.(map[string]any)
	for key, property := range schema.Properties {
		used[path+key] = used[path+key] || given[key] != nil
		markKeys(used, root, property, path+key+".", given[key])
	}
	if schema.Properties == nil {
		for _, entry := range given {
			markKeys(used, root, schema.AdditionalProperties, path+"NAME.", entry)
		}
	}
}

func markFields(used map[string]bool, value reflect.Value) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Slice:
		for _, item := range value.Seq2() {
			markFields(used, item)
		}
	case reflect.Struct:
		for field, content := range value.Fields() {
			name := fmt.Sprint(value.Type(), ".", field.Name)
			used[name] = used[name] || !content.IsZero()
			markFields(used, content)
		}
	}
}
