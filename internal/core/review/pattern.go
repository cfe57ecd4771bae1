package review

import (
	"regexp"
	"sync"
)

// pattern compiles an expression when it is first used, so that no hook pays for it at start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
