package review

import (
	"slices"
	"strings"
)

const (
	// shortestMended is the fewest bytes, white space aside, that may be left of a mended quote. A keyword is found anywhere.
	shortestMended = 7
	// maxPieces bounds the searches for one quote.
	maxPieces = 8
	// elision stands between the pieces of a grounded quote that was shortened with dots.
	elision = "\n[…]\n"
)

var (
	// gutter is a line's number as cat -n, grep -n, bat, a compiler or an agent's file viewer prints it.
	gutter = pattern(`^\s*(?:[>→]\s*)?(?:[\w./-]+\.\w+[:-])?(?:L|[Ll]ine )?\d+(?::\d+)?(?:\s*[:|│┃→]|[.)-]|\s|$)`)
	// markedGutter is a number that follows a diff's mark.
	markedGutter = pattern(`^\s*([+-])\s*\d+(?:\s*[:|│┃→]|\s|$)`)
	blockQuote   = pattern(`(?m)^[ \t]*> ?`)
	wrapping     = pattern("(?s)^(?:```\\w*\n(.*)```|`+(.*?)`+|\"(.*)\"|“(.*)”)$")
	ellipsis     = pattern(`(?m)^[ \t+-]*(?://|#|--)[ \t]*(?:\.{3,}|…).*$|/\*\s*(?:\.{3,}|…)\s*\*/|\[(?:\.{3,}|…)\]|\.{3,}|…`)
)

// mendings returns the quote, and then what is left as each slip of copying is undone in its turn.
func mendings(quote string) []string {
	unwrap := func(text string) string { return wrapping().ReplaceAllString(strings.TrimSpace(text), "$1$2$3$4") }
	unquote := func(text string) string { return blockQuote().ReplaceAllString(text, "") }
	straighten := strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`).Replace
	decodeHTML := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`).Replace

	mended := []string{quote}
	// A diff viewer prints two numbers on a line.
	slips := []func(string) string{unwrap, unnumbered, unnumbered, unquote, straighten, decodeHTML, unescape, unnumbered}
	for _, undo := range slips {
		if text := undo(mended[len(mended)-1]); !slices.Contains(mended, text) {
			mended = append(mended, text)
		}
	}
	return mended
}

// unnumbered takes the number off each line that has one.
func unnumbered(quote string) string {
	lines := strings.Split(quote, "\n")
	for i, line := range lines {
		if gutter().MatchString(line) {
			lines[i] = gutter().ReplaceAllString(line, "")
		} else {
			lines[i] = markedGutter().ReplaceAllString(line, "$1")
		}
	}
	return strings.Join(lines, "\n")
}

// pieces returns the text between a quote's ellipses.
func pieces(quote string) []string {
	found := slices.DeleteFunc(ellipsis().Split(quote, maxPieces), func(piece string) bool { return flatten(piece) == "" })
	for i := range found {
		found[i] = strings.Trim(found[i], "\r\n")
	}
	return found
}
