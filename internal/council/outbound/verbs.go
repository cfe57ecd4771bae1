package outbound

import (
	"fmt"
	"slices"
	"strings"
)

// ownInside starts the name of the list of words that one sense calls inside. A phrase does not inherit it.
const ownInside = "inside "

func (v *vocabulary) addSenses(f file) error {
	for category, list := range f.Commands {
		if !slices.Contains(Categories(), category) {
			return fmt.Errorf("commands: %q is no category", category)
		}
		for _, pattern := range entries(list) {
			v.addCommand(category, pattern)
		}
	}
	for _, entry := range f.Sense {
		s, err := v.readSense(entry)
		if err != nil {
			return fmt.Errorf("sense of %q: %w", entry.Verbs, err)
		}
		for _, verb := range entries(entry.Verbs) {
			v.addVerb(f, verb, s)
		}
		for _, adjective := range entries(entry.States) {
			v.addUse(adjective, use{s, state})
		}
	}
	return nil
}

func (v *vocabulary) readSense(entry senseEntry) (*sense, error) {
	if !slices.Contains(Categories(), entry.Category) {
		return nil, fmt.Errorf("%q is no category", entry.Category)
	}
	if !slices.Contains([]threshold{always, usually, ifOutside, ifObject, ifPlace, ifBoth}, entry.Asks) {
		return nil, fmt.Errorf("asks = %q is unknown", entry.Asks)
	}
	s := &sense{category: entry.Category, asks: entry.Asks, bare: entry.Bare, from: entry.From, with: entries(entry.With)}
	fields := []struct {
		to           *[]string
		text, prefix string
	}{
		{to: &s.objects, text: entry.Objects},
		{to: &s.places, text: entry.Places},
		{to: &s.inside, text: entry.Inside, prefix: ownInside},
		{to: &s.cues, text: entry.Cues},
	}
	for _, field := range fields {
		lists, err := v.listsIn(field.text, field.prefix)
		if err != nil {
			return nil, err
		}
		*field.to = lists
	}
	return s, nil
}

// listsIn returns the lists that a field of a sense names with "@". Before them comes a new list, whose name
// starts with prefix, for the words that the field spells out.
func (v *vocabulary) listsIn(text, prefix string) ([]string, error) {
	own := prefix + fmt.Sprint(len(v.lists))
	v.add(own)
	lists := []string{own}
	for _, e := range entries(text) {
		name, isList := strings.CutPrefix(e, "@")
		if !isList {
			v.addNoun(own, e)
			continue
		}
		if !v.lists[name] {
			return nil, fmt.Errorf("there is no list %s", e)
		}
		lists = append(lists, name)
	}
	return lists, nil
}

func (v *vocabulary) addUse(spelling string, u use) *word {
	w := v.word(spelling)
	w.uses = append(w.uses, u)
	return w
}

func (v *vocabulary) addVerb(f file, verb string, s *sense) {
	if forms, native := f.Conjugations[verb]; native {
		for spelling, as := range conjugate(forms) {
			v.addUse(spelling, use{s, base}).as = as
		}
		return
	}
	v.addUse(verb, use{s, base})
	if isHangul([]rune(verb)[0]) {
		return
	}
	// Spelling both "shiped" and "shipped" costs nothing, and needs no rule of stress.
	for _, stem := range []string{strings.TrimSuffix(verb, "e"), verb + verb[len(verb)-1:]} {
		v.addUse(stem+"ing", use{s, gerund})
		v.addUse(stem+"ed", use{s, participle})
	}
	if past, ok := f.Participles[verb]; ok {
		v.addUse(past, use{s, participle})
	}
}

// conjugate maps each form of a Korean verb to the forms of 하다 that it stands for.
func conjugate(forms string) map[string][]string {
	hada := []string{"하", "해", "할", "한", "합"}
	all := map[string][]string{}
	for i, spellings := range strings.Fields(forms) {
		for spelling := range strings.SplitSeq(spellings, "|") {
			all[spelling] = append(all[spelling], hada[i])
		}
	}
	return all
}
