package caller

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Confirm puts question, followed by "[y/N]", on the controlling terminal and reports whether the
// line typed there is y or yes. Standard input is never read, so a pipe cannot answer.
func Confirm(question string) (bool, error) {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false, fmt.Errorf("there is no terminal to ask on; run the command in one: %w", err)
	}
	defer terminal.Close()
	if _, err := fmt.Fprintf(terminal, "%s [y/N] ", strings.TrimRight(question, " ")); err != nil {
		return false, fmt.Errorf("ask on the terminal: %w", err)
	}
	line, err := bufio.NewReader(terminal).ReadString('\n')
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read the answer from the terminal: %w", err)
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", nil
}

// AskSecret reads a line from the controlling terminal without showing it.
func AskSecret(prompt string) (string, error) {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", fmt.Errorf("there is no terminal to ask for the token on; run the command in one, or set SECONDER_TOKEN: %w", err)
	}
	defer terminal.Close()
	fmt.Fprint(terminal, prompt)
	defer fmt.Fprintln(terminal)
	typed, err := term.ReadPassword(int(terminal.Fd()))
	return string(typed), err
}
