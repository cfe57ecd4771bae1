package model

// truth is a statement's value where the rules can leave it open. The built-in min is "and", and max is "or".
type truth int

const (
	no truth = iota
	maybe
	yes
)

func not(t truth) truth { return yes - t }

func is(fact bool) truth {
	if fact {
		return yes
	}
	return no
}

// surely leaves a statement open unless the fact settles it.
func surely(fact bool) truth { return max(maybe, is(fact)) }

// some is the truth of "it holds for one of the items".
func some[T any](items []T, holds func(T) truth) truth {
	result := no
	for _, item := range items {
		result = max(result, holds(item))
		if result == yes {
			break
		}
	}
	return result
}

func every[T any](items []T, holds func(T) truth) truth {
	return not(some(items, func(item T) truth { return not(holds(item)) }))
}
