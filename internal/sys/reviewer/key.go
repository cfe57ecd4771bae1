package reviewer

import (
	"fmt"
	"os"
	"strings"

	"seconder/internal/sys/config"
)

// apiKey is a model reviewer's secret. It is empty for a server that needs none.
type apiKey string

func (d definition) key() (apiKey, error) {
	if d.KeyEnv == "" {
		return "", nil
	}
	key := config.CleanSecret(os.Getenv(d.KeyEnv))
	if key == "" {
		return "", fmt.Errorf("%s, the variable for its key, is not set; export it where seconder and git run, "+
			"or remove key_env from %s if the server needs no key", d.KeyEnv, config.Name())
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s has a space, a line break or a character outside ASCII; set it to the key alone", d.KeyEnv)
	}
	return apiKey(key), nil
}

// piece is the shortest part of a key that is hidden in a server's own words, which may cut or escape the key.
const piece = 8

// hide takes the key, and pieces of it, out of what a server says.
func (k apiKey) hide(text string) string { return k.without(text, piece) }

// hideInReply spares a vendor's common prefix, and a stand-in such as "none", since a quote may hold those.
func (k apiKey) hideInReply(text string) string {
	if len(k) < piece {
		return text
	}
	return k.without(text, 20)
}

// without replaces each stretch of text that is made of pieces of the key, each width bytes long.
func (k apiKey) without(text string, width int) string {
	width = min(width, len(k))
	if width == 0 {
		return text
	}
	pieces := map[string]bool{}
	for i := range len(k) - width + 1 {
		pieces[string(k[i:i+width])] = true
	}
	var out strings.Builder
	done := 0
	for i := 0; i+width <= len(text); i++ {
		if pieces[text[i:i+width]] {
			if i >= done {
				out.WriteString(text[done:i] + "[key]")
			}
			done = i + width
		}
	}
	return out.String() + text[done:]
}
