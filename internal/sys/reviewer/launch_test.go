package reviewer_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
)

// That these settings confine the real CLIs is shown in test/realcli. Here none of them may go missing.
func TestEachCLIIsStartedConfined(t *testing.T) {
	for cli, settings := range map[string][]string{
		"claude": {"--restricted", "--strict-mcp-config", "--tools Read,Grep,Glob ", "--permission-mode dontAsk",
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", `{"type":"object"}`},
		"codex":    {"--sandbox read-only", "approval_policy=never", "--ignore-rules", "features.hooks=false", `{"type":"object"}`},
		"gemini":   {"-e none", "--allowed-mcp-server-names none", "toolName = \"*\"\ndecision = \"deny\""},
		"copilot":  {"--available-tools=view,grep,glob ", "--deny-tool=write", "--deny-tool=shell", "--no-custom-instructions"},
		"opencode": {"--pure", "--agent seconder-review", "OPENCODE_DISABLE_PROJECT_CONFIG=1", `"permission":{"*":"deny"`},
	} {
		t.Run(cli, func(t *testing.T) {
			m := newMachine(t)
			m.cfg.Reviewers = []config.Reviewer{{Name: cli, Model: "big-one"}}
			m.job.Schema = []byte(`{"type":"object"}`)
			m.write("given", "")
			wantReply(t, m.run(m.replay(cli+"/ok")), approval)

			started := m.read("args") + m.read("env") + m.read("given")
			for _, setting := range append(settings, "--model=big-one") {
				if !strings.Contains(started, setting) {
					t.Errorf("started without %s", setting)
				}
			}
			dir, stdin := strings.TrimSpace(m.read("dir")), m.read("stdin")
			if strings.HasPrefix(dir, m.checkout) != (cli == "claude") || m.read("files") != "" {
				t.Errorf("started in %s, among %q", dir, m.read("files"))
			}
			if blind := !strings.Contains(dir+stdin, m.checkout); blind != (cli == "gemini") || !strings.HasSuffix(stdin, m.job.Prompt) {
				t.Errorf("the prompt was %q", stdin)
			}
		})
	}
}

func TestACommandGetsThePromptThePacketAndTheCheckout(t *testing.T) {
	m := newMachine(t)
	m.job.Prompt, m.job.Packet = strings.Repeat("a long prompt \xff\r\n", 100_000), []byte(`{"token":"t"}`)
	m.define("/bin/sh", "-c", `pwd -P; echo "$1"; cat "$SECONDER_PACKET" -; echo "$SECONDER_PACKET" >~/packet`, "sh", "$(two) words")
	wantReply(t, m.run("Mine"), m.checkout+"\n$(two) words\n"+string(m.job.Packet)+m.job.Prompt)

	packet := strings.TrimSpace(m.read("packet"))
	if _, err := os.Stat(filepath.Dir(packet)); err == nil || strings.HasPrefix(packet, m.checkout) {
		t.Errorf("%s is in the checkout, or was left behind", packet)
	}
	wantReply(t, m.runScript("echo unread"), "unread\n")
}

func TestTheEnvironmentIsClean(t *testing.T) {
	logins := map[string]string{
		"claude": "CLAUDE_CODE_OAUTH_TOKEN", "codex": "CODEX_API_KEY", "gemini": "GEMINI_MODEL",
		"copilot": "GH_TOKEN", "opencode": "OPENROUTER_API_KEY", "mine": "",
	}
	shared := []string{"LANG", "HTTPS_PROXY", "NAMED_IN_CONFIG"}
	private := []string{
		"GIT_INDEX_FILE", "GIT_DIR", "GIT_CONFIG_COUNT", "COPILOT_ALLOW_ALL", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_IN_SHELL",
		"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "AI_AGENT", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "GEMINI_CLI", "COPILOT_CLI",
		"OPENCODE", "NODE_OPTIONS", "SSH_AUTH_SOCK", "DATABASE_URL", "SECONDER_REVIEWER",
	}
	for name := range logins {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.install(name, "env >~/env")
			m.cfg.Reviewers = []config.Reviewer{{Name: name, Env: []string{"NAMED_IN_CONFIG"}}}
			if name == "mine" {
				m.cfg.Reviewers[0].Command = []string{name}
			}
			all := slices.Concat(shared, private)
			for _, cli := range cliNames() {
				all = append(all, logins[cli])
			}
			for _, variable := range all {
				t.Setenv(variable, "inherited")
			}
			m.run(name)

			env := strings.Split(m.read("env"), "\n")
			for _, variable := range all {
				want := slices.Contains(shared, variable) || variable == logins[name]
				if got := slices.Contains(env, variable+"=inherited"); got != want {
					t.Errorf("%s inherited: %t, want %t", variable, got, want)
				}
			}
			for _, set := range []string{"SECONDER_REVIEWER=1", "GIT_OPTIONAL_LOCKS=0", "HOME=" + m.home} {
				if !slices.Contains(env, set) {
					t.Errorf("%s is missing", set)
				}
			}
		})
	}
}

func TestAProgramIsNeverTakenFromTheCheckout(t *testing.T) {
	m := newMachine(t)
	t.Chdir(m.checkout)
	const planted = "echo planted >~/ran"
	for _, name := range []string{"claude", "judge", "tools/claude", "tools/judge"} {
		m.script(filepath.Join(m.checkout, name), planted)
	}
	linked := filepath.Join(m.home, "linked")
	must(t, os.Symlink(m.checkout, linked))
	must(t, os.Symlink(filepath.Join(m.checkout, "judge"), filepath.Join(m.home, "judge")))
	m.write("ran", "")

	risky := ".::tools:" + m.checkout + ":" + linked + "/tools"
	for _, path := range []string{risky, "", risky + ":" + m.bin} {
		t.Setenv("PATH", path)
		wantFailure(t, m.run("claude"), record.Error, "is not on PATH", "npm install -g @anthropic-ai/claude-code")
		wantFailure(t, m.runScript("judge"), record.Error, "exit status 127")
	}
	t.Setenv("PATH", m.home)
	for _, program := range []string{"judge", "./judge", "tools/judge", m.checkout + "/judge", linked + "/judge", "~/judge"} {
		m.define(program)
		wantFailure(t, m.run("mine"), record.Error, "correct the command of mine in "+m.home)
	}
	if m.read("ran") != "" {
		t.Error("the change's own program ran")
	}

	t.Setenv("PATH", risky+":"+m.bin)
	m.install("judge", "echo installed")
	m.script(m.checkout+"-tools/judge", "echo installed")
	m.script(m.home+"/bin/judge", "echo installed")
	for _, program := range []string{"judge", m.checkout + "-tools/judge", "~/bin/judge"} {
		m.define(program)
		wantReply(t, m.run("mine"), "installed\n")
	}
}

func TestWhatCannotStartIsAnError(t *testing.T) {
	m := newMachine(t)
	wantFailure(t, m.run("nobody"), record.Error, `"nobody" is not built in`, "config.yml")

	m.write("plain", "no program")
	m.define("~/plain")
	wantFailure(t, m.run("mine"), record.Error, "not executable")
	must(t, os.Chmod(filepath.Join(m.home, "plain"), 0o700))
	wantFailure(t, m.run("mine"), record.Error, "could not start mine")

	for _, m.job.Checkout = range []string{"", ".", m.checkout + "/gone"} {
		wantFailure(t, m.runScript("echo started"), record.Error, "checkout")
	}
}

func TestResolve(t *testing.T) {
	m := newMachine(t)
	for _, cli := range []string{"opencode", "gemini", "claude"} {
		m.install(cli, "echo started >~/ran")
	}
	m.write("ran", "")
	mine := config.Reviewer{Name: "mine", Vendor: "acme", Command: []string{"cat"}}
	for want, c := range map[string]struct {
		cfg config.Config
		by  string
	}{
		"claude=anthropic gemini=google,blind opencode=":           {by: "auto"},
		"opencode= claude=anthropic gemini=google,blind":           {by: "OpenCode auto claude"},
		"codex=openai,unavailable nobody=,unavailable":             {by: "codex nobody"},
		"mine=acme claude=anthropic gemini=google,blind opencode=": {config.Config{Reviewers: []config.Reviewer{{Name: "codex"}, mine}}, "auto"},
		"codex=openai,unavailable mine=acme":                       {config.Config{By: []string{"codex", "mine"}, Reviewers: []config.Reviewer{mine}}, "auto"},
		"gemini=google,blind claude=anthropic opencode=":           {config.Config{By: []string{"gemini", "auto"}}, "auto"},
		"gone=,unavailable":                                        {config.Config{Reviewers: []config.Reviewer{{Name: "gone", Command: []string{"gone"}}}}, "gone"},
		"gemini=":                                                  {config.Config{Reviewers: []config.Reviewer{{Name: "gemini", Command: []string{"cat"}}}}, "gemini"},
	} {
		var got []string
		for _, r := range reviewer.Resolve(c.cfg, strings.Fields(c.by)) {
			text := r.Name + "=" + r.Vendor
			if r.Blind {
				text += ",blind"
			}
			if r.Unavailable != "" {
				text += ",unavailable"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
	if m.read("ran") != "" {
		t.Error("Resolve launched a reviewer")
	}
}

func TestTheVendorIsTheModelsMaker(t *testing.T) {
	newMachine(t)
	for r, want := range map[struct{ cli, model, vendor string }]string{
		{"opencode", "openrouter/anthropic/claude-sonnet-4", ""}: "anthropic",
		{"opencode", "openai/qwen3-coder", ""}:                   "alibaba",
		{"opencode", "anthropic/house-model", ""}:                "",
		{"copilot", "GPT-4.1", ""}:                               "openai",
		{"copilot", "o3-mini", ""}:                               "openai",
		{"copilot", "gpt-4.1", "acme"}:                           "acme",
		{"claude", "glm-4.6", ""}:                                "zhipu",
		{"claude", "house-model", ""}:                            "anthropic",
	} {
		cfg := config.Config{Reviewers: []config.Reviewer{{Name: r.cli, Model: r.model, Vendor: r.vendor}}}
		if got := reviewer.Resolve(cfg, []string{r.cli})[0].Vendor; got != want {
			t.Errorf("%v: got %q, want %q", r, got, want)
		}
	}
}
