package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/core/shell"
)

// files finds what the usual programs would write or remove. Reading a file is no intent.
func (f *finder) files(c shell.Command) {
	if len(c.Args) == 0 {
		return
	}
	add := func(kind Kind, names ...string) {
		for _, name := range names {
			if name != "" {
				f.add(c, Intent{Kind: kind, What: c.Path(name)})
			}
		}
	}
	args := c.Args[1:]
	switch name := c.Program(); name {
	case "rm", "unlink", "shred", "trash":
		add(Remove, parse(args, "", "").operands...)
		if c.Unsure && !shell.Known(args...) {
			// The names may come from an earlier ls, through xargs.
			add(Remove, f.listed...)
		}
	case "ls":
		f.listed = parse(args, "", "").operands
	case "tee", "sponge", "truncate":
		add(Write, parse(args, "s", "size").operands...)
	case "chmod":
		// A mode can look like an option, and to make a hook runnable again is no harm.
		if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "+x") || arg == "755" }) {
			add(Write, parse(args, "", "").operands...)
		}
	case "mv", "cp", "ln", "install", "rsync":
		sources, targets := f.copies(c)
		add(Write, targets...)
		if name == "mv" {
			add(Remove, sources...)
		}
	case "sed", "gsed", "perl", "yq":
		if o := parse(args, "efi?", "expression file"); o.has("i", "in-place", "inplace") {
			add(Write, o.operands...)
		}
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				add(Write, file)
			}
		}
	case "find":
		add(Write, f.deletedByFind(c)...)
	case "sqlite3":
		if o := parse(args, "", ""); len(o.operands) > 0 && changesRows(strings.Join(o.operands[1:], " ")+" "+c.Input) {
			add(Write, o.operands[0])
		}
	case "apply_patch":
		add(Write, Patched(c.Input+"\n"+strings.Join(args, "\n"))...)
	}
}

// deletedByFind returns the paths, or the patterns of paths, that a find command would delete.
func (f *finder) deletedByFind(c shell.Command) []string {
	var paths []string
	args := c.Args[1:]
	root, name := shell.Sought(c)
	deletes := slices.Contains(args, "-delete")
	if deletes {
		paths = append(paths, root+"/"+name, root+"/*/"+name)
	}
	narrowed := slices.ContainsFunc(args, func(arg string) bool {
		return slices.Contains([]string{"-prune", "-not", "!", "-maxdepth", "-empty", "-path"}, arg)
	})
	if (deletes || slices.Contains(args, "rm")) && slices.Contains(args, "-name") && !narrowed {
		// A search that nothing narrows also reaches the hooks and the ledger.
		for _, folder := range []string{".git/hooks", ".git/seconder", "hooks", "seconder"} {
			found, _ := f.Glob(c.Path(filepath.Join(root, folder, name))) // A malformed pattern matches nothing.
			paths = append(paths, found...)
		}
	}
	return paths
}

// copies returns what a cp reads and writes.
func (f *finder) copies(c shell.Command) (sources, targets []string) {
	o := parse(c.Args[1:], "tm", "target-directory mode")
	sources = o.operands
	into := append(o.values("t"), o.values("target-directory")...)
	if len(into) == 0 && len(sources) > 1 {
		sources, into = sources[:len(sources)-1], sources[len(sources)-1:]
		if !f.IsDir(c.Path(into[0])) {
			return sources, into
		}
	}
	for _, dir := range into {
		for _, source := range sources {
			targets = append(targets, filepath.Join(dir, filepath.Base(source)))
			if strings.HasSuffix(source, "/.") || (c.Program() == "rsync" && strings.HasSuffix(source, "/")) {
				targets = append(targets, dir)
			}
		}
	}
	return sources, targets
}

func changesRows(sql string) bool {
	words := strings.FieldsFunc(strings.ToLower(sql), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"insert", "update", "delete", "drop", "alter"}, word)
	})
}

// Patched returns the files that a patch in the form of Codex's apply_patch would change.
func Patched(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, header); ok {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}
