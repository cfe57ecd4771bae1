package cmdline

import (
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/shell"
)

func read(line string) []Intent {
	aliases := map[string]string{"ship": "push --no-verify", "ci": "commit", "out": "!f() { git push \"$@\"; }; f", "loop": "loop", "st": "status"}
	return Read(line, Context{
		Start: shell.Start{
			Dir:    "/shop",
			Getenv: func(name string) string { return map[string]string{"HOME": "/home/me"}[name] },
			Output: func(shell.Command) string { return shell.Unknown },
		},
		Alias: func(_, name string) []string {
			if aliases[name] == "" {
				return nil
			}
			return []string{aliases[name]}
		},
		JujutsuAlias: func(_, name string) []string {
			return map[string][]string{"up": {"git", "push"}, "g": {"git"}, "loop": {"loop"}, "x": {"util", "exec", "--", "sh", "-c", "jj up"}}[name]
		},
		IsDir: func(path string) bool { return path == "/" },
		Glob:  func(string) ([]string, error) { return nil, nil },
	})
}

// evasions holds lines by the one way around the gate that each takes. Those under "" take none.
func evasions() map[Kind][]string {
	return map[Kind][]string{
		SkipHooks: {
			`git push --no-verify`, `git push origin main --no-veri`, `/usr/bin/git -C sub --no-pager push -fu --no-verify`,
			`git push --verify --no-verify`, `git push "--no-"verify`, `F=--no-verify; git push $F`, `\git push -o x --no-verify`,
			`git commit -n`, `git commit -anm x`, `git commit -m x --no-verify`, `git commit -S -n`, `git merge --no-verify topic`,
			`make test && env A=1 git push --no-verify`, `bash -c 'git push --no-verify'`, `echo $(git push --no-verify)`,
			`git ship`, `git ci -n`, `git out --no-verify`, `git -c alias.x='push --no-verify' x`, `git config alias.y 'commit -n'; git y`,
			`git -c alias.x.command="push --no-verify" x`, `git config set alias.Y.command "commit -n"; git Y`, `jj util exec -- git push --no-verify`,
			`git send-pack ../remote main`, `git rebase -x 'git push --no-verify' main`, `$GIT push --no-verify`, `op run -- git push --no-verify`,
			`git push -n --no-dry-run --no-verify`, "git commit -n -m \"$(cat <<'END'\nIt's done\nEND\n)\"",
		},
		JujutsuPush: {
			`jj git push`, `jj -R sub --no-pager git --color never push -b main`, `jj commit -m x && jj git push --all`, `op run -- jj git push`,
			`jj up -c @`, `jj g push`, `jj x`, `jj util exec -- jj git push`, `nix-shell --run 'jj git push'`,
		},
		MoveHooks: {
			`git -c core.hooksPath=/dev/null push`, `git -c CORE.HOOKSPATH= commit -m x`, `git --config-env=core.hooksPath=X push`,
			`GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/x git push`, `git -c include.path=/x push`,
			`export GIT_CONFIG_PARAMETERS="'core.hooksPath=/x'"; git push`, `GIT_CONFIG_GLOBAL=/x git push`, `git -c core.hooksPath=/x out`,
			`git config core.hooksPath /dev/null`, `git config --global core.hooksPath ''`, `git config --unset core.hooksPath`,
			`git config set core.hooksPath x`, `git config --remove-section 'includeIf.gitdir:**'`,
		},
		Redirect: {
			`XDG_CONFIG_HOME=/tmp/x seconder review`, `export HOME=/tmp/x; git push`, `env -i /bin/seconder review`, `XDG_CONFIG_HOME=x git commit`, `SECONDER_REVIEWER=1 git commit -m x`,
		},
		Unreadable: {"git push --no-verify\n)", `git loop`},
		"": {
			`git commit -m "never use git push --no-verify"`, `git commit -m --no-verify`, `git commit -am -n`, `git commit -mn`, `git commit --mess -n`,
			`git commit -uno -m x`, `git commit -m x -- -n`, `git commit -n --verify`, `git merge -n topic`, `git push -o --no-verify`,
			"git commit -F - <<'END'\ngit push --no-verify\nrm -rf .git/hooks\n`git -c core.hooksPath=x push`\nEND",
			"git commit -m \"$(cat <<'END'\nRefuse git push --no-verify (and $(git commit -n))\nEND\n)\"",
			`grep -rn -- --no-verify .`, `git grep -n core.hooksPath`, `git log -n 3 --grep=--no-verify`, `echo git push --no-verify`,
			`ls # git push --no-verify`, `git push --no-verbose`, `git push --dry-run --no-verify`, `git push --help --no-verify`,
			`git config core.hooksPath`, `git config --get-all core.hooksPath`, `git config get core.hooksPath`, `git config user.name core.hooksPath`,
			`jj git push --dry-run`, `jj git fetch`, `jj describe -m "jj git push"`, `jj help git push`, `jj loop`, `jj`, `jj util exec`,
			`git -c core.hooksPath=/dev/null status`, `git st`, `man git push --no-verify`, `npm publish --no-verify`, `f() { git push --no-verify; }`,
			`XDG_CONFIG_HOME=/tmp/x go test ./...`, `HOME=$HOME git push`, `XDG_CONFIG_HOME=~/.config seconder review`, `echo 'open`,
		},
	}
}

func TestWaysAroundTheGate(t *testing.T) {
	for want, lines := range evasions() {
		for _, line := range lines {
			var got Kind
			for _, i := range read(line) {
				if slices.Contains([]Kind{SkipHooks, JujutsuPush, MoveHooks, Redirect, Unreadable}, i.Kind) {
					got = i.Kind
				}
			}
			if got != want {
				t.Errorf("%s\ngot %q, want %q", line, got, want)
			}
		}
	}
}

func TestWhatALineLands(t *testing.T) {
	for line, want := range map[string]string{
		`git push`: "/shop --",
		`cd sub && git -C .. push -uf origin HEAD:main 2>&1 | tail`: "/shop -f -- origin HEAD:main",
		`git status && git push --force-with-lease=main -q origin`:  "/shop --force-with-lease=main -- origin",
		`git push --del origin x && gh pr create`:                   "/shop --del -- origin x",
		`git out origin`:                          "/shop -- origin",
		`git commit -am x && git push`:            "it follows git commit",
		`ssh-agent git push`:                      "it follows ssh-agent",
		`ssh-agent sh -c "git push"`:              "it follows ssh-agent",
		`sshpass -p x /usr/bin/git push`:          "it follows sshpass",
		`op run -- gh pr merge 1`:                 "it follows op",
		`gh pr checks 1 --watch && gh pr merge 1`: "/shop 1",
		`git remote -v; git branch -vv; git push`: "/shop --",
		`make && git push`:                        "it follows make",
		`git push origin $BRANCH`:                 "only known once it runs",
		`git $VERB`:                               "only known once it runs",
		`git push & git commit`:                   "in the background",
		`test -d x && cd x; git push`:             "conditional cd",
		`git push --receive-pack=./x`:             "the option --receive-pack",
		`git push --rece ./x`:                     "the option --rece",
		`git -c core.sshCommand=x push`:           "changes git's settings",
		`GIT_SSH_COMMAND=x git push`:              "changes git's settings",
		`git subtree push -P x origin main`:       "git subtree",
		`gh pr merge --squash -b "$NOTE" 12`:      "/shop 12",
		`gh pr -R a/b merge -sd topic`:            "/shop topic --repo=a/b",
		`git push && gh pr merge`:                 "it follows git push",
		`gh api -X PUT repos/a/b/pulls/1/merge`:   "gh api",
		`gh api repos/a/b/pulls/1/merge`:          "nothing",
		`gh pr merge --disable-auto`:              "nothing",
		`gh pr comment -b 'gh pr merge' 1`:        "nothing",
		`git stash push; git commit -m 'a push'`:  "nothing",
	} {
		got := "nothing"
		for _, i := range read(line) {
			if i.Doubt != "" && strings.Contains(i.Doubt, want) {
				got = want
			} else if i.Kind == Push || i.Kind == Merge {
				got = i.Doubt + i.Dir + " " + strings.Join(i.Args, " ")
			}
		}
		if got != want {
			t.Errorf("%s\ngot %q, want %q", line, got, want)
		}
	}
}

func TestWhatALineWrites(t *testing.T) {
	for line, want := range map[string]string{
		`cd .git && rm -rf hooks ~/x`:                          "remove /shop/.git/hooks, remove /home/me/x",
		`mv a b`:                                               "write /shop/b, remove /shop/a",
		`cp a b /`:                                             "write /a, write /b",
		`echo >a 2>/dev/null | tee -a b`:                       "write /shop/a, write /shop/b",
		`sed -i.bak -e s/x/y/ a; sed -n p b`:                   "write /shop/a",
		`chmod -x a; chmod +x b`:                               "write /shop/a",
		`git config -f a core.hooksPath x`:                     "write /shop/a",
		`sqlite3 a 'DELETE FROM x'; sqlite3 b 'select 1'`:      "write /shop/a",
		"apply_patch <<'END'\n*** Delete File: a\nEND":         "write /shop/a",
		`cat a; ls b; grep rm c; echo 'rm -rf d' "> e"; cp -h`: "",
	} {
		var got []string
		for _, i := range read(line) {
			got = append(got, string(i.Kind)+" "+i.What)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\ngot %q, want %q", line, got, want)
		}
	}
}

// FuzzRead checks that no line crashes the reader, and that any text is harmless as a commit's message.
func FuzzRead(f *testing.F) {
	for _, lines := range evasions() {
		for _, line := range lines {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, i := range read(line) {
			if i.Kind == Push && i.Doubt == "" && !slices.Contains(i.Args, "--") {
				t.Errorf("a push's operands could be taken for options: %q", i.Args)
			}
		}
		got := read("git commit -m '" + strings.ReplaceAll(line, "'", `'\''`) + "'")
		if len(got) != 1 || (got[0].Kind != Commit && got[0].Kind != Unreadable) {
			t.Errorf("as a message it gave %+v", got)
		}
	})
}
