package notify

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"seconder/internal/core/record"
)

// Message is a page. Its JSON names are a promise to webhooks and commands.
type Message struct {
	// ID is the same in each attempt.
	ID        string         `json:"id"`
	Person    string         `json:"person"`
	Project   string         `json:"project"`
	Candidate string         `json:"candidate"`
	Subject   string         `json:"subject"`
	Causes    []record.Cause `json:"causes"`
	URL       string         `json:"url,omitempty"`
	// Link is the change's page, where one is being served.
	Link string `json:"link,omitempty"`
	// See, Action and Reply are seconder's own words, and are sent as they are. See opens the change's page.
	See    string `json:"see,omitempty"`
	Action string `json:"action"`
	Reply  string `json:"-"`
}

// With these limits, a message is short enough for Telegram even if each character outside a link counts twice.
const (
	longestName    = 80
	longestSubject = 160
	longestCauses  = 1200
	longestURL     = 400
)

func (m Message) defused() Message {
	m.Project = Defuse(m.Project, longestName)
	m.Subject = Defuse(m.Subject, longestSubject)
	m.Causes = slices.Clone(m.Causes)
	for i, cause := range m.Causes {
		m.Causes[i].Message = Defuse(cause.Message, longestCauses/max(3, len(m.Causes)))
	}
	m.URL, m.Link = plainLink(m.URL), plainLink(m.Link)
	return m
}

// plainLink returns the text if no chat can take it for more than one link, and otherwise nothing.
func plainLink(text string) string {
	link, err := url.Parse(text)
	if err != nil {
		return ""
	}
	odd := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("<>|", r) }
	if (link.Scheme != "https" && link.Scheme != "http") || strings.ContainsFunc(text, odd) || len(text) > longestURL {
		return ""
	}
	return text
}

func (m Message) title() string {
	return fmt.Sprintf("%s: %s needs %s", m.Project, m.Candidate, m.Person)
}

func (m Message) body() string {
	lines := []string{"What: " + m.Subject}
	for _, cause := range m.Causes {
		lines = append(lines, fmt.Sprintf("Why (%s): %s", cause.Rule, cause.Message))
	}
	if m.URL != "" {
		lines = append(lines, m.URL)
	}
	ways := slices.DeleteFunc([]string{m.Link, m.See}, func(way string) bool { return way == "" })
	if len(ways) > 0 {
		lines = append(lines, "See: "+strings.Join(ways, " or run "))
	}
	return strings.Join(append(lines, "Do: "+m.Action), "\n")
}

// envelope is what a webhook and a command get.
type envelope struct {
	Message
	Title string `json:"title"`
	Text  string `json:"text"`
}

func (m Message) envelope() envelope { return envelope{m, m.title(), m.body()} }

// Defuse returns text as one line of up to limit characters that no chat takes for a mention, a link,
// a command or markup. Chats find those in plain text too, so their signs become look-alikes.
func Defuse(text string, limit int) string {
	visible := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
	runes := []rune(strings.Join(strings.Fields(visible), " "))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	for i, r := range runes {
		afterWord := i > 0 && runes[i-1] < unicode.MaxASCII && (unicode.IsLetter(runes[i-1]) || unicode.IsDigit(runes[i-1]))
		beforeSpace := i == len(runes)-1 || runes[i+1] == ' '
		switch {
		case r == '<':
			runes[i] = '‹'
		case r == '>':
			runes[i] = '›'
		case r == '`':
			runes[i] = '\''
		case beforeSpace:
		case r == '@':
			runes[i] = '＠'
		case r == '#':
			runes[i] = '＃'
		case r == '$':
			runes[i] = '＄'
		case r == '.':
			runes[i] = '․'
		case r == ':':
			runes[i] = '∶'
		case r == '/' && !afterWord:
			runes[i] = '∕'
		case r == ']' && runes[i+1] == '(':
			runes[i] = '］'
		}
	}
	return string(runes)
}
