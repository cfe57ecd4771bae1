package review

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/kaptinlin/jsonrepair"
)

// repairWindow is the most bytes that one repair is given. The library's time grows with the square
// of its input: 32 kB of open brackets cost it about a second, and 80 kB eight.
const repairWindow = 32 << 10

// The library respells what is in strings: it doubles each backslash in a string that looks like a
// path, drops one before an unknown letter, and ends 'it's' at the apostrophe. That would spoil
// quotes, so Unicode's noncharacters stand in for those marks, one for one, while it works.
const (
	forEscape     = "\ufdd0"
	forBackslash  = "\ufdd1"
	forQuote      = "\ufdd2"
	forApostrophe = "\ufdd3"
	forNothing    = "\ufdd4"
	standIns      = forEscape + forBackslash + forQuote + forApostrophe + forNothing
)

var (
	respelled = pattern(`\\(?:u[0-9a-fA-F]{4}|["'\\/bfnrt])?|\pL'\pL`)
	// breakAfterBrace would make the library read on past the end of an object, as if in JSON Lines.
	breakAfterBrace = pattern(`\}[\s,]*\n[^"'“‘{}\]]?`)
	comment         = pattern(`//.*|(?s:/\*.*?(?:\*/|$))`)
	// weightyKey finds the keys that a repair must not lose, in any quotes or none.
	weightyKey = pattern(`(?im)(?:["'“‘]|(?:^|[{,])\s*)` + weightyWord + `["'”’]?\s*:|` + weightyWord + `["'”’]\s*:`)
)

const (
	weightyWord = `(?:verdict|risk|findings|quote|problem|severity)`
	weightyKeys = "verdict risk findings quote problem severity"
)

// mask puts stand-ins in place of the marks that the library would respell, and unmask undoes that.
func mask(text string) string {
	return respelled().ReplaceAllStringFunc(text, func(found string) string {
		switch {
		case found[0] != '\\':
			return strings.Replace(found, "'", forApostrophe, 1)
		case found == `\`:
			return forBackslash
		case found == `\'`:
			return forNothing + forApostrophe
		case found == `\"`:
			return forEscape + forQuote
		}
		return strings.ReplaceAll(found, `\`, forEscape)
	})
}

func unmask(text string) string {
	marks := strings.NewReplacer(forEscape, `\`, forBackslash, `\\`, forQuote, `"`, forApostrophe, "'", forNothing, "")
	return marks.Replace(text)
}

// repair reads the broken object or list that text starts with, and returns how many bytes it spans.
// The span is 0 when the library cannot mend it.
func repair(text string) (p piece, span int) {
	text = cut(text, repairWindow)
	if strings.ContainsAny(text, standIns) {
		return piece{}, 0
	}
	masked := []rune(mask(text))
	length, closed := extent(string(masked))
	source := string([]rune(text)[:length])
	broken := string(masked[:length])
	if !closed {
		// After a last delimiter, the library would look for the end of an open string in its middle.
		broken = strings.TrimRight(broken, " \t\r\n,:+/([{)]}")
	}
	mended, err := jsonrepair.Repair(broken)
	if err != nil {
		return piece{}, 0
	}
	mended = unmask(mended)
	v, ok := decode(mended)
	if !ok || v.opens != json.Delim(text[0]) {
		return piece{}, 0
	}
	p = piece{value: v, cutOff: !closed, prose: droppedComments(source, mended)}
	// A stray quote mark can make the library take a whole finding for a part of some string.
	lostKeys := len(weightyKey().FindAllStringIndex(source, -1)) > countKeys(v)
	p.lossy = lostKeys || (closed && addsStructure(source, mended))
	return p, len(source)
}

// addsStructure reports whether a repair had to add a closing bracket, which may stand for any amount of
// text, or a colon, which makes a key of a value.
func addsStructure(source, mended string) bool {
	for _, mark := range []string{"}", "]", ":"} {
		if strings.Count(mended, mark) > strings.Count(source, mark) {
			return true
		}
	}
	return false
}

// droppedComments returns the comments that a repair took out, each on a line of its own.
func droppedComments(source, mended string) string {
	var dropped strings.Builder
	for _, remark := range comment().FindAllString(source, -1) {
		// Slashes in a string are still there, up to where that string ends or is respelled.
		start := remark
		if end := strings.IndexAny(remark, "\"'”’\\\t\r\n"); end >= 0 {
			start = remark[:end]
		}
		if !strings.Contains(mended, strings.TrimSpace(start)) {
			dropped.WriteString(remark + "\n")
		}
	}
	return dropped.String()
}

// extent returns how many characters the value at the start of text spans, and whether it was closed.
// The library tells that only by where it meets something that follows the value.
func extent(text string) (length int, closed bool) {
	runes := []rune(text)
	probe := breakAfterBrace().ReplaceAllStringFunc(text, func(gap string) string {
		if strings.HasSuffix(gap, "/") {
			return gap
		}
		return strings.ReplaceAll(gap, "\n", " ")
	})
	_, err := jsonrepair.Repair(strings.ReplaceAll(probe, "```", "~~~") + " ~")
	fault, ok := errors.AsType[*jsonrepair.Error](err)
	if !ok || !errors.Is(err, jsonrepair.ErrUnexpectedCharacter) {
		return len(runes), false
	}
	length = min(fault.Position, len(runes))
	whole := strings.TrimRight(string(runes[:length]), " \t\r\n,")
	return length, strings.HasSuffix(whole, "}") || strings.HasSuffix(whole, "]")
}

// countKeys counts the keys, at any depth of v, that a repair must not lose.
func countKeys(v value) int {
	n := 0
	for _, part := range v.parts {
		if among(weightyKeys, part.key) {
			n++
		}
		n += countKeys(part)
	}
	return n
}
