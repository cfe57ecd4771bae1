package review

import (
	"encoding/json"
	"slices"
	"strings"
)

// piece is a stretch of a reply: a JSON value, or the prose between two.
type piece struct {
	value value
	// prose is also set beside a value, for the comments that its repair dropped.
	prose string
	// cutOff is set when the value never ended, and lossy when its repair may have lost something that matters.
	cutOff, lossy bool
	thinking      bool
}

var (
	colour = pattern(`\x1b\[[0-9;?]*[A-Za-z]`)
	// repairable is how a broken answer or list of findings starts. Code in a reply's prose seldom does.
	repairable = pattern(`^(?:\[\s*)?\{(?:\s|//.*\n|/\*.*?\*/)*` +
		`(?:["'“‘][\w ]+["'”’]|(?i:token|verdict|risk|summary|findings|file|quote))\s*:`)
	// thinkingTag has a group for each way in which thinking opens, and matches the ways in which it closes without one.
	thinkingTag = pattern(`(?im)([<\[◁](?:\w+:)?` + thinkingWord + `[>\]▷]|` +
		`<\|begin_of_thought\|>|<\|channel\|>analysis|^Thinking\.\.\.\r?$)|` +
		`[<\[◁]/(?:\w+:)?` + thinkingWord + `[>\]▷]|<\|end_of_thought\|>|<\|channel\|>final|^\.\.\.done thinking\.`)
)

const thinkingWord = `(?:think|thinking|thoughts?|reasoning|analysis|reflection|scratchpad)`

// plain drops colours and byte order marks. It leaves other escape sequences, since one that never ends
// would take the rest of the reply with it.
func plain(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\ufeff", ""), "\ufffd")
	return colour().ReplaceAllString(text, "")
}

// scanner divides texts into pieces. Each bracket may start a value that fails only at the end of the
// text, so budgets keep the work linear. They are far above what prose and code use.
type scanner struct {
	// reads and repairs count the bytes that are left for decoding and for the repair library.
	reads, repairs int
}

func newScanner(text string) *scanner {
	return &scanner{reads: 4*len(text) + 16<<20, repairs: 4 * repairWindow}
}

// scan returns the pieces of text, with thinking marked. What it cannot afford to read stays prose.
func (s *scanner) scan(text, token string) []piece {
	var pieces []piece
	taken := 0
	for at := 0; at < len(text) && s.reads > 0; at++ {
		p, span := s.valueAt(text, at)
		if span == 0 {
			continue
		}
		pieces = append(pieces, piece{prose: text[taken:at]}, p)
		taken = at + span
		at = taken - 1
	}
	return markThinking(append(pieces, piece{prose: text[taken:]}), token)
}

// valueAt reads an object, a list of objects, or a string that holds JSON in its turn.
func (s *scanner) valueAt(text string, at int) (p piece, span int) {
	if c := text[at]; c != '{' && c != '[' && c != '"' {
		return piece{}, 0
	}
	rest := text[at:]
	inside := strings.TrimLeft(rest[1:], " \t\r\n")
	var strict bool
	switch rest[0] {
	case '{':
		strict = strings.HasPrefix(inside, `"`)
	case '[':
		strict = strings.HasPrefix(inside, "{")
	case '"':
		strict = at == 0 || strings.HasPrefix(inside, `{\`) || strings.HasPrefix(inside, "```")
	}
	if strict {
		source := strings.NewReader(rest)
		var raw json.RawMessage
		err := json.NewDecoder(source).Decode(&raw)
		s.reads -= len(rest) - source.Len()
		if err == nil {
			v, _ := decode(string(raw)) // The decoder has just found it valid.
			return piece{value: v}, len(raw)
		}
	}
	if s.repairs <= 0 || rest[0] == '"' || !repairable().MatchString(cut(rest, 400)) {
		return piece{}, 0
	}
	s.repairs -= min(len(rest), repairWindow)
	return repair(rest)
}

// markThinking divides the prose at thinking's tags, and marks what lies between them. A tag within a
// JSON value is only text. Thinking leads up to an answer, so what follows the last answer is never
// marked: a second thought is not passed over.
func markThinking(pieces []piece, token string) []piece {
	var marked []piece
	thinking, tagged := false, false
	for _, p := range pieces {
		prose, taken := p.prose, 0
		if p.value.opens == 0 {
			for _, tag := range thinkingTag().FindAllStringSubmatchIndex(prose, maxItems) {
				marked = append(marked, piece{prose: prose[taken:tag[0]], thinking: thinking})
				taken = tag[1]
				thinking = tag[2] >= 0 // Only an opening tag matches the group.
				if !thinking && !tagged {
					// Some servers write the opening tag themselves, and leave it out of the reply.
					setThinking(marked, true)
				}
				tagged = true
			}
		}
		p.prose = prose[taken:]
		p.thinking = thinking
		marked = append(marked, p)
	}
	for i, p := range slices.Backward(marked) {
		if !p.thinking && p.value.opens != 0 && strings.Contains(p.value.String(), token) {
			setThinking(marked[i:], false)
			break
		}
	}
	return marked
}

func setThinking(pieces []piece, thinking bool) {
	for i := range pieces {
		pieces[i].thinking = thinking
	}
}
