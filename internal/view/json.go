package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
)

// JSON writes a result. Characters that could steer a terminal are spelled as escapes, which
// decode to the same text.
func JSON(out io.Writer, result any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		return err
	}
	safe := bufio.NewWriter(out)
	for text.Len() > 0 {
		r, _, _ := text.ReadRune()
		if r < unicode.MaxASCII || !unicode.In(r, unicode.Cc, unicode.Cf) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(safe, `\u%04x`, unit)
		}
	}
	return safe.Flush()
}
