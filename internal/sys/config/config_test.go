package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"seconder/internal/sys/config"
)

const sample = `# What this machine can run.
by: [mine, codex]
reviewers:
  mine:
    command:
      - /opt/review
      - --level
      - 4.10
      - 007
      - "two words"
    vendor: acme
    env: [ACME_KEY]
  codex: {model: gpt-5} # tuned
  gemini:
`

func sampleConfig() config.Config {
	return config.Config{By: []string{"mine", "codex"}, Reviewers: []config.Reviewer{
		{Name: "mine", Vendor: "acme", Command: []string{"/opt/review", "--level", "4.10", "007", "two words"}, Env: []string{"ACME_KEY"}},
		{Name: "codex", Model: "gpt-5"},
		{Name: "gemini"},
	}}
}

// home gives the test a home without a configuration, and returns where one belongs.
func home(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", "")
	path := filepath.Join(dir, ".config", "seconder", "config.yml")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) (config.Config, error) {
	t.Helper()
	if err := os.WriteFile(home(t), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load()
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            sample,
		"BOM":              "\ufeff" + sample,
		"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(sample, "\n", "\r"),
		"no final newline": strings.TrimSpace(sample),
		"trailing spaces":  strings.ReplaceAll(sample, "\n", "  \n"),
		"trailing tabs":    strings.ReplaceAll(sample, "\n", "\t\n"),
		"blank lines":      strings.ReplaceAll(sample, "\n", "\n\n"),
		"document marks":   "---\n" + sample + "...\n",
		"directive":        "%YAML 1.2\n---\n" + sample,
		"capitals":         strings.NewReplacer("mine", "Mine", "codex", "CODEX", "acme", "Acme").Replace(sample),
		"JSON": `{"by": ["mine", "codex"], "reviewers": {"mine": {"command": ["/opt/review", "--level", "4.10", "007", "two words"],` +
			` "vendor": "acme", "env": ["ACME_KEY"]}, "codex": {"model": "gpt-5"}, "gemini": {}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, sampleConfig()) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestArgumentsStayAsTyped(t *testing.T) {
	got, err := load(t, "reviewers:\n  mine:\n    command: [run, true, 0x1F, 1e3, .inf, .nan, '', 'it''s', \"a\\tb\", Zoë]\n")
	want := []string{"run", "true", "0x1F", "1e3", ".inf", ".nan", "", "it's", "a\tb", "Zoë"}
	if err != nil || !reflect.DeepEqual(got.Reviewers[0].Command, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestNothingConfigured(t *testing.T) {
	home(t)
	if got, err := config.Load(); err != nil || !reflect.DeepEqual(got, config.Config{}) {
		t.Errorf("no file: got %+v, %v", got, err)
	}
	for _, text := range []string{"", "\ufeff", "\r\n", "# later\n", "---\n", "{}", "by:\nreviewers:\n"} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, config.Config{}) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	const forge = "forges:\n  a/b: {token_env: T, project: "
	const mine = "reviewers:\n  mine:\n    "
	for text, want := range map[string]string{
		"by: [a]\nreviewer: {}\n":                `:2: unknown key "reviewer"`,
		"\ufeff# c\r\n\r\nBy: [a]\r\n":           `:3: unknown key "By"`,
		mine + "comand: [x]\n":                   `:3: unknown key "comand"`,
		mine + "command: review --fast\n":        ":3: command must be a list",
		mine + "command: []\n":                   ":3: command names no program",
		mine + "command:\n":                      ":3: command names no program",
		mine + "command: [x, [y]]\n":             ":3: each item of command must be text",
		mine + "model: [a]\n":                    ":3: model must be text",
		mine + "env: [GIT_INDEX_FILE]\n":         ":3: GIT_INDEX_FILE would let a reviewer",
		mine + "env: [COPILOT_ALLOW_ALL]\n":      ":3: COPILOT_ALLOW_ALL would let a reviewer",
		mine + "env: ['*']\n":                    ":3: env takes names of variables",
		mine + "model: a\n    model: b\n":        ":4: not valid YAML",
		mine + "vendor:\n":                       ":3: vendor has no value",
		mine + "vendor: openai.\n":               `:3: vendor "openai." has stray`,
		mine + "vendor: ｏpenai\n":                `:3: vendor "ｏpenai" has stray`,
		"```yaml\nby: [a]\n```\n":                ":1: this is a Markdown code fence",
		mine + "model: a\n    vendor:\u00a0b\n":  ":4: the line has a special space",
		"by: codex\n":                            ":1: by must be a list",
		"by: ['']\n":                             ":1: by has an empty name",
		"by: [a\n":                               ":1: not valid YAML",
		"by: [a]\nby: [b]\n":                     ":2: not valid YAML",
		"by: [a]\n---\nby: [b]\n":                ":3: a second YAML document",
		"by: &all [a]\n":                         ":1: YAML anchors",
		"- codex\n":                              ":1: the file must be keys with values",
		"reviewers: [codex]\n":                   ":1: reviewers must be keys with values",
		"reviewers:\n\tcodex: {}\n":              ":2: not valid YAML",
		"reviewers:\n  auto: {}\n":               `:2: "auto" cannot name a reviewer`,
		"reviewers:\n  'role:x': {}\n":           `:2: "role:x" cannot name a reviewer`,
		"reviewers:\n  mine: {}\n  Mine: {}\n":   `:3: reviewer "mine" is defined twice`,
		"\xff\xfeb\x00y\x00:\x00 \x00[\x00]\x00": ":1: the file is not UTF-8 text; save it as UTF-8",

		forge + "shop}\n  c/d: {token_env: T, project: Shop}\n": ":3: a/b has the project shop already",
		forge + "'{shop'}\n": `:2: "{shop" is not a project's name`,
	} {
		got, err := load(t, text)
		if err == nil || !strings.Contains(err.Error(), "config.yml"+want) || !reflect.DeepEqual(got, config.Config{}) {
			t.Errorf("%q: got %+v, %v; want %s", text, got, err, want)
		}
	}
}

func TestAnErrorRepeatsNoKeyAndNoEscapeSequence(t *testing.T) {
	for _, text := range []string{
		"reviewers: {mine: {env: [ACME_KEY=hunter2]}}",
		"reviewers: {mine: {env: {ACME_KEY: hunter2}}}",
		`"\e[2J": 1`,
		`{"\e[2J": 1, "\e[2J": 2}`,
	} {
		if _, err := load(t, text); err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%q: got %q", text, err)
		}
	}
}

func TestAnUnreadableFileIsNotAnEmptyOne(t *testing.T) {
	path := home(t)
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := config.Load(); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestAMisnamedFileIsNotAMissingOne(t *testing.T) {
	if err := os.WriteFile(strings.TrimSuffix(home(t), "yml")+"yaml", []byte(sample), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := config.Load(); err == nil || !strings.Contains(err.Error(), "rename it to config.yml") {
		t.Errorf("got %v", err)
	}
}

func TestPathIsNeverRelative(t *testing.T) {
	for _, c := range []struct{ xdg, home, want string }{
		{"/xdg", "/user", "/xdg/seconder/config.yml"},
		{"", "/user", "/user/.config/seconder/config.yml"},
		{"in-the-repository", "/user", "/user/.config/seconder/config.yml"},
		{"", ".", ""},
		{"", "", ""},
	} {
		t.Setenv("XDG_CONFIG_HOME", c.xdg)
		t.Setenv("HOME", c.home)
		if got, err := config.Path(); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	f.Add("? [a]\n: !!str |\n  b\n<<: *c\n")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := load(t, text)
		if err != nil && !strings.Contains(err.Error(), "config.yml:") {
			t.Errorf("the error names no line: %v", err)
		}
		for _, r := range got.Reviewers {
			if r.Name == "" || r.Name == "auto" || len(r.Command) > 0 && r.Command[0] == "" {
				t.Errorf("accepted %+v", r)
			}
		}
	})
}
