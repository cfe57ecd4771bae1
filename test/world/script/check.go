package script

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seconder/test/world"
)

// result returns how the last program ended. One that exec ran would leave a stale result behind.
func (s *story) result() world.Result {
	if s.last == nil || s.last.Stdout != s.ts.ReadFile("stdout") || s.last.Stderr != s.ts.ReadFile("stderr") {
		s.Fatalf("this check must follow a command that an actor ran, such as seconder or git")
	}
	return *s.last
}

func (s *story) exits(args []string) {
	s.usage(len(args) == 1, "exits CODE")
	s.result().Exits(s.number(args[0]))
}

func (s *story) held(args []string) {
	only := len(args) > 0 && args[0] == "-only"
	if only {
		args = args[1:]
	}
	for _, rule := range s.result().Held(args...).Decision().Rules() {
		if only && !slices.Contains(args, rule) {
			s.Fatalf("the change is also held by %s", rule)
		}
	}
}

func (s *story) admitted(args []string) {
	s.usage(len(args) <= 1, "admitted [STATE]")
	s.result().Admitted(append(args, "approved")[0])
}

func (s *story) terminal(not bool, args []string) {
	s.usage(len(args) == 1, "terminal REGEXP")
	s.match(not, args[0], "the terminal", s.result().Terminal)
}

func (s *story) match(not bool, pattern, name, text string) {
	if s.regexp(pattern).MatchString(text) == not {
		s.ts.Logf("[%s]\n%s", name, text)
		s.Fatalf("%s matches %#q: %t", name, pattern, not)
	}
}

func (s *story) capture(args []string) {
	s.usage(len(args) == 1 || len(args) == 2, "capture NAME [REGEXP]")
	value := strings.TrimSpace(s.ts.ReadFile("stdout"))
	if len(args) == 2 {
		found := s.regexp(args[1]).FindStringSubmatch(s.ts.ReadFile("stdout") + s.ts.ReadFile("stderr"))
		if found == nil {
			s.Fatalf("the output does not match %#q", args[1])
		}
		value = found[len(found)-1]
	}
	Setenv(s.ts, args[0], value)
}

func (s *story) json(not bool, args []string) {
	const form = "json PATH [VALUE | ~ REGEXP | -> NAME]"
	s.usage(len(args) >= 1 && len(args) <= 3, form)
	var document any
	if err := json.Unmarshal([]byte(s.ts.ReadFile("stdout")), &document); err != nil {
		s.Fatalf("stdout is not one JSON value: %v", err)
	}
	got, err := field(document, strings.Split(args[0], "."))
	switch {
	case len(args) == 1 && not:
		if err == nil {
			s.Fatalf("%s is there: %q", args[0], got)
		}
	case err != nil:
		s.Fatalf("%s: %v", args[0], err)
	case len(args) == 1:
	case len(args) == 2:
		if (got == args[1]) == not {
			s.Fatalf("%s is %q", args[0], got)
		}
	case args[1] == "~":
		s.match(not, args[2], args[0], got)
	default:
		s.usage(args[1] == "->" && !not, form)
		Setenv(s.ts, args[2], got)
	}
}

// field returns the value at path: a string as it is, and anything else as compact JSON.
func field(value any, path []string) (string, error) {
	if len(path) == 0 {
		if text, ok := value.(string); ok {
			return text, nil
		}
		text, err := json.Marshal(value)
		return string(text), err
	}
	step, rest := path[0], path[1:]
	switch value := value.(type) {
	case map[string]any:
		if inner, ok := value[step]; ok {
			return field(inner, rest)
		}
	case []any:
		switch i, err := strconv.Atoi(step); {
		case step == "length":
			return field(len(value), rest)
		case step == "*":
			return each(value, rest)
		case err == nil && -len(value) <= i && i < len(value):
			return field(value[(i+len(value))%len(value)], rest)
		}
	}
	return "", fmt.Errorf("there is no %q", step)
}

func each(list []any, path []string) (_ string, err error) {
	texts := make([]string, len(list))
	for i, item := range list {
		if texts[i], err = field(item, path); err != nil {
			return "", err
		}
	}
	return strings.Join(texts, ","), nil
}
