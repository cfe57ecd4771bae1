package view

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON writes a result. Characters that could steer a terminal are spelled as escapes, which
// decode to the same text.
func JSON(out io.Writer, result any) error {
	encoder := json.NewEncoder(escaper{out})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// escaper takes whole characters, as an encoder writes them. It makes no copy, since a result can be large.
type escaper struct{ out io.Writer }

func (e escaper) Write(text []byte) (int, error) {
	safe := bufio.NewWriter(e.out)
	for rest := text; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		if r < unicode.MaxASCII || !unicode.In(r, unicode.Cc, unicode.Cf) {
			_, _ = safe.WriteRune(r) // Flush reports an error.
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(safe, `\u%04x`, unit)
		}
	}
	return len(text), safe.Flush()
}
