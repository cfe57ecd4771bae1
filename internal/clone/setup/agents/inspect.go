package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/clone/setup"
	table "seconder/internal/core/agents"
)

// Status is how one CLI is set up.
type Status struct {
	// Parts names what seconder has in the CLI's settings, and Program is what they call.
	Parts    []string
	Program  string
	Problems []setup.Problem
}

// Inspect reads a CLI's settings. For one that was never set up it finds no parts and no problems.
func Inspect(name string) Status {
	var d draft
	again := "seconder init --agent " + name
	parts, err := partsOf(name, server)
	if err != nil {
		return Status{}
	}
	if !slices.ContainsFunc(parts, d.mentionsSeconder) {
		return Status{}
	}
	text, _ := d.read(parts[0].path)
	s := Status{Program: parts[0].edit.(serverEdit).program(text)}
	parts, err = partsOf(name, cmp.Or(s.Program, server))
	if err != nil {
		return failure(err, again)
	}
	var lacks []string
	for _, p := range parts {
		had, err := d.has(p)
		if err != nil {
			return failure(err, again)
		}
		if had && !slices.Contains(s.Parts, p.what) {
			s.Parts = append(s.Parts, p.what)
		}
		before, after, _ := d.try(p.path, p.put)
		switch {
		case !had && p.what != stopHook:
			lacks = append(lacks, fmt.Sprintf("%s lacks the %s", p.path, p.what))
		case had && before != after && s.Program != "":
			lacks = append(lacks, fmt.Sprintf("the %s in %s is out of date", p.what, p.path))
		case had:
			why := d.switchedOff(name, p)
			if why.What != "" && !slices.Contains(s.Problems, why) {
				s.Problems = append(s.Problems, why)
			}
		}
	}
	if len(s.Parts) > 0 && len(lacks) > 0 {
		s.Problems = append(s.Problems, setup.Problem{What: strings.Join(lacks, ", and "), Cure: again})
	}
	return s
}

// failure is the status of a CLI whose settings cannot be inspected. An unusable file brings its own cure.
func failure(err error, cure string) Status {
	problem := setup.Problem{What: err.Error(), Cure: cure}
	if unusable, ok := errors.AsType[*unusableError](err); ok {
		problem = setup.Problem{What: unusable.what(), Cure: correctFile}
	}
	return Status{Problems: []setup.Problem{problem}}
}

// switchedOff says why a CLI would not run a hook that its settings have.
func (d *draft) switchedOff(name string, p part) setup.Problem {
	hook, ok := p.edit.(jsonHook)
	if !ok {
		return setup.Problem{}
	}
	var why setup.Problem
	text, _ := d.read(p.path)
	_, _ = editJSON(text, func(root node) error {
		switch {
		case root.get("disableAllHooks").is(true):
			why = hooksOff(p.path, "disableAllHooks")
		case root.get("hooksConfig").get("enabled").is(false):
			why = hooksOff(p.path, "hooksConfig.enabled: false")
		case jsonItem{item: hook.handler.Command}.index(root.get("hooksConfig").get("disabled")) >= 0:
			why = setup.Problem{
				What: "the " + p.what + " is listed under hooksConfig.disabled in " + p.path,
				Cure: "take it off that list",
			}
		case name == table.Codex:
			why = d.untrusted(p, hook, root)
		}
		return nil
	})
	return why
}

func hooksOff(path, setting string) setup.Problem {
	return setup.Problem{What: "its hooks do not run, since " + path + " has " + setting, Cure: "remove that setting"}
}
