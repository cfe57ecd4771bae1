package facts

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// Sum adds up the hashes of the lines that a change adds, less those that it removes. So a clean
// replay keeps it, and the sums of successive commits add up to that of the whole. It needs no diff.
// It only finds candidates: different changes share one.
type Sum uint64

// largestSummed is the size past which a file counts as one line.
const largestSummed = 4 << 20

// summer works out sums that can be compared with each other. It reads each version of a file once.
type summer struct {
	store   *git.Store
	seed    maphash.Seed
	weights map[record.Version]Sum
}

func newSummer(store *git.Store) *summer {
	return &summer{store: store, seed: maphash.MakeSeed(), weights: map[record.Version]Sum{}}
}

// Sum returns the sum of the change between two trees. One that is too large for the gate has 0.
func (s *summer) Sum(ctx context.Context, from, to string) (Sum, error) {
	files, err := s.store.Files(ctx, from, to)
	if _, large := errors.AsType[*git.LimitError](err); large {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return s.sumOf(ctx, files)
}

func (s *summer) sumOf(ctx context.Context, files []record.File) (Sum, error) {
	var sum Sum
	for _, f := range files {
		was, err := s.weigh(ctx, f.Old)
		if err != nil {
			return 0, err
		}
		now, err := s.weigh(ctx, f.New)
		if err != nil {
			return 0, err
		}
		sum += (s.hash(string(f.Path)) | 1) * (now - was)
	}
	return sum, nil
}

func (s *summer) hash(text string) Sum { return Sum(maphash.String(s.seed, text)) }

// weigh adds up the hashes of a version's mode and lines. A path with nothing at it weighs 0.
func (s *summer) weigh(ctx context.Context, v record.Version) (Sum, error) {
	if v.ID == "" {
		return 0, nil
	}
	if known, ok := s.weights[v]; ok {
		return known, nil
	}
	text, err := s.summedText(ctx, v)
	if err != nil {
		return 0, err
	}
	weight := s.hash("mode " + v.Mode)
	for line := range strings.Lines(text) {
		weight += s.hash(line)
	}
	s.weights[v] = weight
	return weight, nil
}

// summedText returns a version's content. Its id stands in for a submodule, and for a file that is large or gone.
func (s *summer) summedText(ctx context.Context, v record.Version) (string, error) {
	if v.Mode == git.ModeSubmodule {
		return v.ID, nil
	}
	content, size, err := s.store.Blob(ctx, v.ID, largestSummed)
	if errors.Is(err, git.ErrMissing) {
		return v.ID, nil
	}
	if err != nil {
		return "", err
	}
	if size > largestSummed {
		return v.ID, nil
	}
	return content, nil
}
