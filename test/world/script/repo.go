package script

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"seconder/test/world"
)

func (s *story) start(args []string) {
	var o world.Options
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		switch {
		case args[0] == "-no-init":
			o.NoInit, args = true, args[1:]
		case args[0] == "-policy" && len(args) > 1:
			o.Policy, args = unescape(args[1])+"\n", args[2:]
		case args[0] == "-reviewers" && len(args) > 1:
			s.reviewer(strings.Split(args[1], ","))
			args = args[2:]
		default:
			s.usage(false, "start [-no-init] [-policy YAML] [-reviewers NAME:VENDOR,...] [FILE...]")
		}
	}
	o.Files = s.files(args)
	s.w.Env = s.environ()
	onServer := s.team != nil && !o.NoInit
	o.NoInit = o.NoInit || onServer
	if s.w.Start(o); onServer {
		s.team.logIn(s.w)
	}
	s.ts.Check(s.ts.Chdir(s.w.Repo))
	s.who = "claude"
}

func (s *story) upstream(args []string) {
	s.usage(len(args) > 0, "upstream FILE...")
	s.w.Env = s.environ()
	s.w.Upstream(s.files(args))
}

func (s *story) write(args []string) {
	s.usage(len(args) > 0, "write FILE...")
	for name, text := range s.files(args) {
		s.w.Write("/", world.Files{s.ts.MkAbs(name): text})
	}
}

func (s *story) stage(args []string) { s.actor().Stage(s.files(args)) }

func (s *story) commit(not bool, args []string) {
	var flags []string
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-m" && len(args) > 1 {
			flags, args = append(flags, "-m", unescape(args[1])), args[2:]
		} else {
			flags, args = append(flags, args[0]), args[1:]
		}
	}
	switch {
	case slices.Contains(flags, "-m"):
	case slices.Contains(flags, "--amend"):
		flags = append(flags, "--no-edit")
	default:
		flags = append(flags, "-m", "change")
	}
	s.stage(args)
	s.finish(not, s.actor().Run("git", append([]string{"commit", "-q"}, flags...)...))
}

func (s *story) landed(not bool, args []string) {
	s.usage(len(args) == 0, "landed")
	head := s.actor().Git("rev-parse", "HEAD")
	if tip := s.w.Tip(); not == (tip == head) {
		s.Fatalf("HEAD is %s, and the remote's main is %s", head, tip)
	}
}

// files reads arguments of the forms PATH:TEXT, PATH=SOURCE and SOURCE. A source is a file or a
// folder of the archive.
func (s *story) files(args []string) world.Files {
	files := world.Files{}
	for _, arg := range args {
		name, source := arg, arg
		i := strings.IndexAny(arg, ":=")
		if i >= 0 {
			name, source = arg[:i], arg[i+1:]
		}
		if i >= 0 && arg[i] == ':' {
			files[name] = unescape(source) + "\n"
			continue
		}
		if !path.IsAbs(source) {
			source = s.w.Path(source)
		}
		if info, err := os.Stat(source); err != nil || !info.IsDir() {
			files[name] = s.ts.ReadFile(source)
			continue
		}
		if i < 0 {
			name = "."
		}
		s.ts.Check(fs.WalkDir(os.DirFS(source), ".", func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path.Join(name, file)] = s.ts.ReadFile(path.Join(source, file))
			}
			return err
		}))
	}
	return files
}

func unescape(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\e`, "\x1b", `\0`, "\x00").Replace(text)
}
