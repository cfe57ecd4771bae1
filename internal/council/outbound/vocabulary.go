package outbound

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed vocabulary/*.toml
var files embed.FS

var embedded = sync.OnceValue(func() *vocabulary {
	v, err := load(files)
	if err != nil {
		panic(err) // The files are compiled in, and every test loads them.
	}
	return v
})

// A file is one file of vocabulary/. Lists of the same name in two files are one list.
type file struct {
	Grammar      map[string]string
	Nouns        map[string]string
	Participles  map[string]string
	Conjugations map[string]string
	Endings      map[ending]string
	Particles    map[role]string
	Commands     map[Category]string
	Sense        []senseEntry
}

// A senseEntry is a sense as a file spells it.
type senseEntry struct {
	Category                                           Category
	Verbs, States, With, Objects, Places, Inside, Cues string
	Asks                                               threshold
	Bare, From                                         bool
}

// A form is the inflection of a verb.
type form int

const (
	notVerb form = iota
	base
	gerund
	participle
	state // an adjective that names the result, such as "live"
)

// A use is one reading of a word as a verb.
type use struct {
	*sense
	form form
}

// A word is all that the vocabulary knows of one spelling.
type word struct {
	lists    []string
	uses     []use
	commands []command // those that start with this word
	as       []string  // for a form of a native Korean verb, the same forms of 하다
	noun     bool
	phrase   int // the most words in an entry that starts with this one
}

type vocabulary struct {
	words     map[string]*word
	lists     map[string]bool
	endings   map[string]ending
	particles map[string]role
	helpers   map[string][]string // a form of a Korean auxiliary verb, and the same forms of 하다
}

func load(dir fs.FS) (*vocabulary, error) {
	v := &vocabulary{
		words:     map[string]*word{},
		lists:     map[string]bool{},
		endings:   map[string]ending{},
		particles: map[string]role{},
		helpers:   map[string][]string{},
	}
	v.add(pause, ",") // A file cannot list the comma, which parts its entries.
	names, err := fs.Glob(dir, "vocabulary/*.toml")
	if err != nil {
		return nil, err
	}
	parsed := make([]file, len(names))
	for i, name := range names {
		f, err := readFile(dir, name)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		parsed[i] = f
		v.addLists(f)
	}
	for i, f := range parsed {
		if err := v.addSenses(f); err != nil {
			return nil, fmt.Errorf("read %s: %w", names[i], err)
		}
	}
	v.inherit()
	return v, nil
}

func readFile(dir fs.FS, name string) (file, error) {
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return file{}, err
	}
	var f file
	decoder := toml.NewDecoder(strings.NewReader(string(data))).DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		return file{}, err
	}
	return f, nil
}

// entries splits a list at its commas and line ends.
func entries(list string) []string {
	var all []string
	for e := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		e = strings.TrimSpace(e)
		if e != "" {
			all = append(all, strings.ToLower(e))
		}
	}
	return all
}

func (v *vocabulary) word(spelling string) *word {
	if first, _, ok := strings.Cut(spelling, " "); ok {
		w := v.word(first)
		w.phrase = max(w.phrase, strings.Count(spelling, " ")+1)
	}
	if v.words[spelling] == nil {
		v.words[spelling] = &word{}
	}
	return v.words[spelling]
}

func (v *vocabulary) add(list string, spellings ...string) {
	v.lists[list] = true
	for _, spelling := range spellings {
		w := v.word(spelling)
		w.lists = append(w.lists, list)
	}
}

func (v *vocabulary) addNoun(list, noun string) {
	spellings := []string{noun}
	if !isHangul([]rune(noun)[0]) {
		spellings = append(spellings, plural(noun))
	}
	for _, spelling := range spellings {
		v.add(list, spelling)
		v.words[spelling].noun = true
	}
}

// inherit keeps a phrase from hiding its words: "staging server" is still a server, and live.
func (v *vocabulary) inherit() {
	for spelling, w := range v.words {
		parts := strings.Fields(spelling)
		if !w.noun || len(parts) < 2 {
			continue
		}
		if last := v.words[parts[len(parts)-1]]; last != nil && last.noun {
			inherited := slices.DeleteFunc(slices.Clone(last.lists), func(list string) bool {
				return isGrammar(list) || strings.HasPrefix(list, ownInside)
			})
			w.lists = append(w.lists, inherited...)
		}
		if slices.Contains(v.words[parts[0]].lists, live) {
			w.lists = append(w.lists, live)
		}
	}
}

func (v *vocabulary) addLists(f file) {
	for name, list := range f.Grammar {
		v.add(name, entries(list)...)
	}
	for name, list := range f.Nouns {
		v.add(name)
		for _, noun := range entries(list) {
			v.addNoun(name, noun)
		}
	}
	for kind, list := range f.Endings {
		for _, e := range entries(list) {
			v.endings[strings.ReplaceAll(e, " ", "")] = kind
		}
	}
	for kind, list := range f.Particles {
		for _, p := range entries(list) {
			v.particles[p] = kind
		}
	}
	for _, helper := range entries(f.Grammar["auxiliary"]) {
		for spelling, as := range conjugate(f.Conjugations[helper]) {
			v.helpers[spelling] = as
		}
	}
}

func plural(noun string) string {
	switch n := len(noun); {
	case n > 2 && noun[n-1] == 'y' && !strings.ContainsAny(noun[n-2:n-1], "aeou"):
		return noun[:n-1] + "ies"
	case strings.ContainsAny(noun[n-1:], "sx"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		return noun + "es"
	}
	return noun + "s"
}
