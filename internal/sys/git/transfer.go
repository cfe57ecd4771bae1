package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// MaxPack is the most that one change may bring to a server.
const MaxPack = 96 << 20

// Sharer gives the stores of many machines the same objects.
type Sharer interface {
	// Share keeps a pack in the store's place. needs are the commits whose objects it leaves out.
	Share(ctx context.Context, pack []byte, needs []string) error
	// Seek brings in what this machine may lack, until found reports an object.
	Seek(ctx context.Context, found func() bool) error
	// Sync brings in all that was shared, and erases all that was forgotten.
	Sync(ctx context.Context) error
}

// Pack returns the commits with all that they bring, except what the excluded commits have.
func (s *Store) Pack(ctx context.Context, commits, excluded []string) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	from, to := io.Pipe()
	go func() {
		wanted := bytes.NewBufferString(revisions(commits, excluded))
		to.CloseWithError(s.at().stream(ctx, wanted, to, "pack-objects", "--revs", "--stdout", "--quiet"))
	}()
	defer from.Close()
	pack, err := io.ReadAll(io.LimitReader(from, MaxPack+1))
	if len(pack) > MaxPack {
		return nil, &LimitError{Limit: "96 MiB of packed objects"}
	}
	return pack, err
}

// Receive puts a stranger's pack in scratch space. Git works out each object's name itself, checks its
// form, and checks that all that it points to is here.
func (s *Store) Receive(ctx context.Context, pack []byte) error {
	if _, err := s.scratchObjects(); err != nil {
		return err
	}
	limit := fmt.Sprint("--max-input-size=", MaxPack)
	err := s.at().stream(ctx, bytes.NewReader(pack), io.Discard, "index-pack", "--strict", "--stdin", limit)
	if refusal, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("the pack is corrupt or incomplete, and nothing was stored (%.300s); "+
			"run git fetch and git fsck, and try again", refusal.Stderr)
	}
	return err
}

// Install keeps a pack that another store has made.
func (s *Store) Install(ctx context.Context, pack io.Reader) error {
	at := execEnv{dir: s.gitDir, env: pinned()}.with("GIT_DIR="+s.gitDir, alternates(s.borrowed...))
	if err := at.stream(ctx, pack, io.Discard, "index-pack", "--stdin"); err != nil {
		return fmt.Errorf("write to the gate's store: %w", err)
	}
	s.joinPacks(ctx)
	return nil
}
