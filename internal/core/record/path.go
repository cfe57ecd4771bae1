package record

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Path is a file's name in git, which may be any bytes. JSON cannot hold those, so a name that is
// not UTF-8, or that starts with a quote, is stored as a quoted Go string.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) {
	if !utf8.ValidString(string(p)) || strings.HasPrefix(string(p), `"`) {
		return []byte(strconv.Quote(string(p))), nil
	}
	return []byte(p), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	stored := string(text)
	if !strings.HasPrefix(stored, `"`) {
		*p = Path(stored)
		return nil
	}
	name, err := strconv.Unquote(stored)
	*p = Path(name)
	return err
}
