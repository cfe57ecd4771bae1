package content

import (
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// IsBinaryLock reports whether a file is a package manager's binary lock file. Bun makes its lock file executable,
// so a file that can be run must start with the lines that Bun writes.
func IsBinaryLock(name, start string, executable bool) bool {
	if path.Base(name) != "bun.lockb" {
		return false
	}
	return !executable || strings.HasPrefix(start, "#!/usr/bin/env bun\nbun-lockfile-format-v")
}

// News is what a lock file gains, apart from versions and checksums.
type News struct {
	// Hosts are the schemes and hosts of its links.
	Hosts []string
	// Names are its packages, and every other word.
	Names []string
	// Links are the links to a known host that the names do not explain.
	Links []string
}

// NewsIn returns what some added lines have that a lock file did not. It knows no format, so that
// whatever is put under a lock file's name is listed too.
func NewsIn(old string, added iter.Seq[string]) News {
	was, now := readLock(strings.Lines(old)), readLock(added)
	known := was.segments()
	for name := range now.names {
		for segment := range strings.SplitSeq(name, "/") {
			known[segment] = true
		}
	}
	var news News
	for _, link := range slices.Sorted(maps.Keys(now.links)) {
		if slices.ContainsFunc(now.links[link], func(segment string) bool { return !known[segment] }) {
			news.Links = append(news.Links, link)
		}
	}
	news.Hosts = newKeys(now.hosts, was.hosts)
	news.Names = newKeys(now.names, was.names)
	return news
}

func newKeys(now, was map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(key string) bool { return was[key] })
}

// lock is the words of a lock file.
type lock struct {
	hosts, names map[string]bool
	// links has the segments of each link's path.
	links map[string][]string
}

// segments returns every part between slashes that the file's links and names have.
func (l lock) segments() map[string]bool {
	all := map[string]bool{"": true, "-": true}
	for _, segments := range l.links {
		for _, segment := range segments {
			all[segment] = true
		}
	}
	for name := range l.names {
		for segment := range strings.SplitSeq(name, "/") {
			all[segment] = true
		}
	}
	return all
}

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	link     = pattern(`([a-zA-Z][\w+.-]*://[^/]*|\w+@[\w.-]+\.\w+:)(.*)`)
	checksum = pattern(`(?:sha\d+[-:=]|h1:|zh:)[\w+/=-]{20,}|\b[0-9a-fA-F]{7,}\b`)
	// A version is a whole word, or ends one after a mark that no name has. Four numbers are an address.
	version = pattern(`(?:^|[@:])[~^=]*v?(?:\d+(?:\.[\dx]+){0,2}|\d+\.\d+(?:\.\d+)?(?:[-+_][\w.+-]*|\.?[a-z][\w.]*))$|/v\d+$`)
	// After a hyphen only an archive's name has a version. Anywhere else, acme-2 is another name than acme.
	archive = pattern(`[-_]v?\d+\.[\w.+-]*\.(?:tgz|gz|bz2|xz|zst|zip|whl|egg|gem|jar|crate|conda|nupkg)$`)
)

func readLock(lines iter.Seq[string]) lock {
	l := lock{hosts: map[string]bool{}, names: map[string]bool{}, links: map[string][]string{}}
	parts := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"',()[]{}<>|`, r) }
	for line := range lines {
		for _, field := range strings.FieldsFunc(line, parts) {
			l.add(field)
		}
	}
	return l
}

func (l lock) add(field string) {
	if !strings.ContainsAny(field, ":@") {
		l.addName(field)
		return
	}
	match := link().FindStringSubmatch(field)
	if match == nil {
		l.addName(field)
		return
	}
	l.addName(strings.TrimSuffix(field, match[0]))
	l.hosts[match[1]] = true
	var segments []string
	for segment := range strings.SplitSeq(match[2], "/") {
		segments = append(segments, bare(segment))
	}
	l.links[match[1]+strings.Join(segments, "/")] = segments
}

func (l lock) addName(field string) {
	name := bare(strings.TrimSuffix(field, "/go.mod"))
	isAddress := strings.Count(name, ".") == 3
	if isAddress || strings.ContainsFunc(name, unicode.IsLetter) {
		l.names[name] = true
	}
}

// bare returns a word without its checksum and its version.
func bare(word string) string {
	word = strings.TrimRight(checksum().ReplaceAllString(word, ""), "#:=")
	return version().ReplaceAllString(archive().ReplaceAllString(word, ""), "")
}
