package reviewer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"iter"
)

// incomplete is the answer of a CLI whose closing event is missing: what it said before is no reply.
// After a bad exit, its own words explain more than this could.
func (out output) incomplete(a answer) answer {
	a.reply = ""
	switch {
	case out.exit == nil:
		a.problem = cmp.Or(a.problem, "its output ended early, or is in a form that this version of seconder cannot read")
	case !bytes.HasPrefix(out.stdout, []byte("{")):
		a.reply = string(out.stdout)
	}
	return a
}

// events yields the lines of a stream that are JSON objects. Kinds of event share field names
// but not their types, so a field of another type is left empty and the rest is still read.
func events[T any](stream []byte) iter.Seq[T] {
	return func(yield func(T) bool) {
		for line := range bytes.Lines(stream) {
			var event T
			err := json.Unmarshal(line, &event)
			_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
			if err != nil && !mistyped {
				continue
			}
			if !yield(event) {
				return
			}
		}
	}
}

// busiest returns the model that wrote the most. CLIs use small models on the side, for routing and titles.
func busiest(written map[string]int64) (model string) {
	for name, tokens := range written {
		if model == "" || tokens > written[model] || tokens == written[model] && name < model {
			model = name
		}
	}
	return model
}
