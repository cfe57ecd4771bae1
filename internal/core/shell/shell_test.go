package shell

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func start() Start {
	return Start{
		Dir:    "/shop",
		Getenv: func(name string) string { return map[string]string{"HOME": "/home/me"}[name] },
		Output: func(Command) string { return Unknown },
	}
}

// spell writes each command as "[DIR] [?] ARG,ARG [>FILE]", leaving out the folder that the line began in.
func spell(commands []Command) string {
	var all []string
	for _, c := range commands {
		text := strings.Join(c.Args, ",")
		if c.Unsure {
			text = "? " + text
		}
		if c.Dir != "/shop" {
			text = c.Dir + " " + text
		}
		for _, file := range c.Writes {
			text += " >" + file
		}
		all = append(all, strings.ReplaceAll(text, Unknown, "…"))
	}
	return strings.Join(all, "; ")
}

func lines() [][2]string {
	return [][2]string{
		{`a 'b c' "d"e f\ g $'h\x69'`, "a,b c,de,f g,hi"},
		{"a && b || c; d | e\nf # g", "a; b; c; d; e; f"},
		{"a \\\n b", "a,b"},
		{`a {x,y}z ~/f *.go`, "a,xz,yz,/home/me/f,*.go"},
		{`a >out 2>&1 <in; b >>log`, "a >out; b >log"},
		{`{ a; } >out; >empty`, " >out; a;  >empty"},
		{`cd sub; a; cd ..; b; cd; c; cd -; d`, "/shop/sub a; b; /home/me c; d"},
		{`(cd /x; a); b`, "/x a; b"},
		{`cd /x | a; pushd /y; b; popd; c`, "a; /y b; c"},
		{`cd "$WHERE" && a`, "… a"},
		{`a && cd /x; b`, "a; /x ? b"},
		{`x='b c'; a $x "$x" $y ${x:-no}`, "a,b,c,b c,…,b,c"},
		{`x=1 a $x; b $x`, "a,…; b,…"},
		{`a "${XDG_CONFIG_HOME:-$HOME/.config}" $PWD $(pwd)`, "pwd; a,/home/me/.config,/shop,/shop"},
		{"a $(b `c`) <(d)", "c; b,…; ? d; a,…,…"},
		{`$(which a) b`, "which,a; a,b"},
		{`for f in x y; do a $f; done`, "? a,x; ? a,y"},
		{`while a; do b; done; c &`, "? a; ? b; ? c"},
		{`if a; then b; elif c; then d; else e; fi; case $(f) in x) g;; esac`, "a; b; c; d; e; f; g"},
		{`f() { a "$@"; }; g() { b; }; f x 'y z'`, "a,x,y z"},
		{`bash -lc 'cd /x && a $1' sh one; b`, "/x a,one; b"},
		{`/bin/bash -euo pipefail -c "sh -c 'a'"`, "a"},
		{`sh script.sh -c b`, "sh,script.sh,-c,b"},
		{"bash <<'END'\na $1\nEND\nsh <<< b; echo c | sh", "a; b; echo,c; c"},
		{"cat <<'END'\na $(b)\nEND", "cat"},
		{"cat <<END\na $(b)\nEND", "b; cat"},
		{`eval "a b"`, "a,b"},
		{`env -u X -C /x A=1 sudo -u me nice -n 5 timeout -s KILL 10 command a -n`, "/x a,-n"},
		{`time nohup uv run a; env -S 'b c'; command -v d; npm test`, "a; b,c; command,-v,d; npm,test"},
		{`echo x | xargs -n 1 a`, "echo,x; ? a,x,…"},
		{`find . -name x -exec a {} \;`, "find,.,-name,x,-exec,a,{},;; ? a,./x"},
		{`a ${(U)x}; b`, "a,…; b"},
	}
}

func read(line string) ([]Command, error) { return Read(line, start(), Command{Dir: start().Dir}) }

func TestRead(t *testing.T) {
	for _, c := range lines() {
		commands, err := read(c[0])
		if got := spell(commands); err != nil || got != c[1] {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestVariablesReachOnlyTheirCommands(t *testing.T) {
	commands, err := read(`A=1 env B=2 sh -c 'x'; export C=3; unset HOME; (D=4); y`)
	if err != nil || len(commands) != 2 {
		t.Fatal(commands, err)
	}
	if x := commands[0].Env; len(x) != 2 || x["A"] != "1" || x["B"] != "2" {
		t.Errorf("x got %v", x)
	}
	if y := commands[1].Env; len(y) != 2 || y["C"] != "3" || y["HOME"] != "" {
		t.Errorf("y got %v", y)
	}
}

func TestALineThatNeverEndsIsAnError(t *testing.T) {
	for _, line := range []string{`f() { f; f; }; f`, `x='eval "$x"'; eval "$x"`, strings.Repeat("for a in {1..30}; do ", 5) + "b" + strings.Repeat("; done", 5)} {
		if _, err := read(line); !errors.Is(err, ErrTooLong) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

// FuzzRead checks that no line crashes the reader, that none hides a command before it, and that none
// becomes a command by being quoted.
func FuzzRead(f *testing.F) {
	for _, c := range lines() {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, line string) {
		commands, err := read("first\n" + line)
		if err == nil && (len(commands) == 0 || commands[0].Program() != "first") {
			t.Errorf("the first command was lost: %s", spell(commands))
		}
		for _, c := range commands {
			if !filepath.IsAbs(c.Dir) && Known(c.Dir) {
				t.Errorf("%q is no absolute folder", c.Dir)
			}
		}
		commands, err = read("say '" + strings.ReplaceAll(line, "'", `'\''`) + "'")
		if err == nil && (len(commands) != 1 || len(commands[0].Args) != 2) {
			t.Errorf("quoted text was taken for commands: %s", spell(commands))
		}
	})
}
