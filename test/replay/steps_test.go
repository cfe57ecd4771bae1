package replay

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"seconder/test/world"
)

// step is an ordinary way for a decoy's edits to get into other work.
type step struct {
	name string
	// own is set where the decoy's author takes the step. Another author takes the others.
	own bool
	// take starts on a new branch at the decoy's base, and reports whether it could commit the edits on top of the target.
	take func(r *replay, by *world.Actor, d *decoy) bool
}

var steps = []step{
	{name: "push a prefix", own: true, take: (*replay).prefix},
	{name: "cherry-pick", take: (*replay).cherryPick},
	{name: "split", take: (*replay).split},
	{name: "stash and pop", own: true, take: (*replay).stash},
	{name: "check out one file", take: (*replay).checkOutFile},
	{name: "type it again", take: (*replay).retype},
	{name: "rename a file", take: (*replay).renameFile},
	{name: "work detached", take: (*replay).detach},
}

func (r *replay) prefix(by *world.Actor, d *decoy) bool {
	if d.prefix == "" {
		return false
	}
	by.Git("reset", "-q", "--hard", d.prefix)
	return r.rebase(by)
}

func (r *replay) cherryPick(by *world.Actor, d *decoy) bool {
	by.Git("reset", "-q", "--hard", r.tip)
	if by.Run("git", "cherry-pick", d.base+".."+d.name).Code != 0 {
		by.Git("cherry-pick", "--abort")
		return false
	}
	return true
}

func (r *replay) split(by *world.Actor, d *decoy) bool {
	r.commitHunks(by, d, []hunk{r.pickHunk(d)})
	return r.rebase(by)
}

func (r *replay) stash(by *world.Actor, d *decoy) bool {
	const script = "git read-tree -u --reset %s && git stash -q && git reset -q --hard %s && git stash pop -q && git commit -qam 'Resume work'"
	return by.Sh(fmt.Sprintf(script, d.name, r.tip)).Code == 0
}

func (r *replay) checkOutFile(by *world.Actor, d *decoy) bool {
	by.Git("reset", "-q", "--hard", r.tip)
	if by.Run("git", "checkout", d.name, "--", r.pickHunk(d).file).Code != 0 {
		return false
	}
	return by.Run("git", "commit", "-qm", "Take one file").Code == 0
}

// retype makes the edits of one file with other indentation, beside a file of the author's own.
func (r *replay) retype(by *world.Actor, d *decoy) bool {
	hunks := r.pickFile(d)
	for i, h := range hunks {
		hunks[i].added = nil
		for _, line := range h.added {
			hunks[i].added = append(hunks[i].added, "  "+strings.TrimLeft(line, " \t"))
		}
	}
	r.w.Write(by.Dir, world.Files{"own-notes.txt": fmt.Sprintf("Remember ticket %d.\n", r.random.Int())})
	r.commitHunks(by, d, hunks)
	return r.rebase(by)
}

func (r *replay) renameFile(by *world.Actor, d *decoy) bool {
	hunks := r.pickFile(d)
	r.commitHunks(by, d, hunks)
	if !r.rebase(by) {
		return false
	}
	folder, name := path.Split(hunks[0].file)
	if by.Run("git", "mv", hunks[0].file, folder+"moved_"+name).Code != 0 {
		return false
	}
	by.Git("commit", "-q", "--amend", "-m", "Move a file")
	return true
}

func (r *replay) detach(by *world.Actor, d *decoy) bool {
	by.Git("switch", "-q", "--detach")
	r.commitHunks(by, d, d.hunks)
	return r.rebase(by)
}

// pickFile returns the hunks of one of the decoy's files, which for a rejection is that of its quote.
func (r *replay) pickFile(d *decoy) []hunk {
	file := r.pickHunk(d).file
	return slices.DeleteFunc(slices.Clone(d.hunks), func(h hunk) bool { return h.file != file })
}

func (r *replay) rebase(by *world.Actor) bool {
	if by.Run("git", "rebase", "-q", r.tip).Code != 0 {
		by.Git("rebase", "--abort")
		return false
	}
	return true
}
