// Package view writes decisions and reports as text. Whatever a user or a reviewer wrote is escaped
// on its way out, so it cannot steer a terminal or pose as a line that seconder wrote.
package view

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"seconder/internal/core/patch"
)

// Printer is somewhere to write: a terminal, which gets colour and code, or anything else.
type Printer struct {
	// Receiver is set for a pusher whose record is on the git server. It is how seconder is run there.
	Receiver string

	out io.Writer
	// screen takes what moves the cursor, which is no matter of colour.
	screen io.Writer
	// width is 0 unless this is a terminal.
	width int
}

// New returns the Printer for a writer.
func New(out io.Writer) *Printer {
	p := &Printer{out: out, screen: out}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.out = colorprofile.NewWriter(f, os.Environ())
		p.width, _, _ = term.GetSize(int(f.Fd()))
		if p.width < 20 {
			p.width = 80
		}
	}
	return p
}

// Terminal reports whether a person is looking.
func (p *Printer) Terminal() bool { return p.width > 0 }

// Width returns the terminal's width in columns, or 0 if this is no terminal.
func (p *Printer) Width() int { return p.width }

// Tone is what a piece of text means to its reader.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Good
	Bad
	Warning
	Strong
	Faint
)

// Painted is text that is safe to print as it is.
type Painted string

// Paint makes one line of text safe, and colours it in a terminal.
func (p *Printer) Paint(tone Tone, text string) Painted {
	text = Inline(text)
	if !p.Terminal() || tone == Plain {
		return Painted(text)
	}
	style := ansi.Style{}
	switch tone {
	case Good:
		style = style.Bold().ForegroundColor(ansi.Green)
	case Bad:
		style = style.Bold().ForegroundColor(ansi.Red)
	case Warning:
		style = style.Bold().ForegroundColor(ansi.Yellow)
	case Strong:
		style = style.Bold()
	case Faint:
		style = style.Faint()
	}
	return Painted(style.Styled(text))
}

// Inline makes text safe and keeps it to one line.
func Inline(text string) string {
	return patch.Escape(strings.NewReplacer("\r\n", " ", "\n", " ").Replace(text))
}

// Line prints a line. Every argument but a Painted one is made safe. In a terminal a long line is
// wrapped under its own indent.
func (p *Printer) Line(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case Painted, int, int64, float64:
			safe[i] = arg
		default:
			safe[i] = Inline(fmt.Sprint(arg))
		}
	}
	line := fmt.Sprintf(format, safe...)
	// A command stays whole, so that it can be copied.
	if p.Terminal() && !strings.Contains(line, "seconder ") {
		text := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(text)]
		line = indent + strings.Join(Wrap(text, max(20, p.width-len(indent)-2)), "\n  "+indent)
	}
	fmt.Fprintln(p.out, strings.TrimRight(line, " "))
}

// Wrap breaks text at spaces only, so that a path can be copied; ansi.Wordwrap also breaks at each hyphen.
// A width of 0 means none.
func Wrap(text string, width int) (lines []string) {
	start, column := 0, 0
	words := strings.Split(text, " ")
	for i, word := range words {
		size := ansi.StringWidth(word)
		if width > 0 && size > 0 && i > start && column+size > width {
			lines = append(lines, strings.Join(words[start:i], " "))
			start, column = i, 0
		}
		column += size + 1
	}
	return append(lines, strings.Join(words[start:], " "))
}

// Block prints text line by line, each behind a prefix.
func (p *Printer) Block(prefix, text string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		fmt.Fprintln(p.out, prefix+patch.Escape(strings.TrimSuffix(line, "\n")))
	}
}

// Patch prints a patch, in colour in a terminal.
func (p *Printer) Patch(text string) {
	for line := range strings.Lines(text) {
		tone := Plain
		switch line[0] {
		case '+':
			tone = Good
		case '-':
			tone = Bad
		case '@':
			tone = Faint
		case 'd':
			tone = Strong
		}
		fmt.Fprintln(p.out, p.Paint(tone, strings.TrimSuffix(line, "\n")))
	}
}

// Error prints each line of an error behind the program's name.
func (p *Printer) Error(err error) { p.Block("seconder: ", err.Error()) }

// Clip shortens text that could fill a reader's screen or an agent's context.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Count says how many there are of a thing whose plural ends in s.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Clock spells a moment in the local time zone.
func Clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// Lasted spells a length of time.
func Lasted(d time.Duration) string {
	if d < time.Second {
		return d.Round(10 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}
