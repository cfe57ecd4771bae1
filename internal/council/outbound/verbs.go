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
	for _, raw := range f.Sense {
		if !slices.Contains(Categories(), raw.Category) {
			return fmt.Errorf("sense of %q: %q is no category", raw.Verbs, raw.Category)
		}
		if !slices.Contains([]threshold{always, usually, ifOutside, ifObject, ifPlace, ifBoth}, raw.Asks) {
			return fmt.Errorf("sense of %q: asks = %q is unknown", raw.Verbs, raw.Asks)
		}
		s := &sense{category: raw.Category, asks: raw.Asks, bare: raw.Bare, from: raw.From, with: entries(raw.With)}
		for lists, text := range map[*[]string]string{&s.objects: raw.Objects, &s.places: raw.Places, &s.inside: raw.Inside, &s.cues: raw.Cues} {
			own := fmt.Sprint(len(v.lists)) // a list for the words that the sense spells out
			if lists == &s.inside {
				own = ownInside + own
			}
			v.add(own)
			*lists = []string{own}
			for _, e := range entries(text) {
				if name, ok := strings.CutPrefix(e, "@"); !ok {
					v.addNoun(own, e)
				} else if *lists = append(*lists, name); !v.lists[name] {
					return fmt.Errorf("sense of %q: there is no list %s", raw.Verbs, e)
				}
			}
		}
		for _, verb := range entries(raw.Verbs) {
			v.addVerb(f, verb, s)
		}
		for _, adjective := range entries(raw.States) {
			v.addUse(adjective, use{s, state})
		}
	}
	return nil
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
