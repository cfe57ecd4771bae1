package model

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seconder/test/world"
)

// useGit takes a step that does not call the gate, and reports whether an admission must survive it.
// Where git might find a conflict, the user types the result in.
func (h *history) useGit(verb, detail string) (keepsAdmission bool) {
	switch verb {
	case "commit":
		h.commit(h.edited(detail))
	case "amend":
		h.amend(h.edited(detail))
	case "revert":
		h.revert()
	case "retype":
		h.commit(h.recall(detail).delta().onto(h.now.head()))
	case "pick":
		h.cherryPick(h.recall(detail))
	case "checkout":
		h.checkOutFile(h.recall(detail))
	case "undo":
		h.straighten()
		h.reset("--hard", max(0, h.now.last()-1))
	case "drop":
		h.reset("--hard", 0)
	case "squash":
		h.squash()
	case "split":
		h.split()
	case "stash":
		h.putAside()
	case "pop":
		h.takeUp()
	case "branch":
		h.startBranch(detail == "detached")
	case "switch":
		h.switchBranch()
	case "detach":
		h.park()
		h.sh("git switch -q --detach")
		h.now.branch = ""
	case "rename":
		h.now.branch = fmt.Sprint("work", h.nextSerial())
		h.sh("git branch -m " + h.now.branch + " 2>/dev/null || git switch -qc " + h.now.branch)
		return true
	case "retarget":
		h.renameTarget()
	case "reword":
		if h.now.last() > 0 {
			c := &h.now.commits[h.now.last()]
			c.id = h.sh(fmt.Sprintf("git commit -q --amend -m 'reworded in %d' && git rev-parse HEAD", len(h.steps)))
			h.handle(c)
		}
		return true
	case "scribble":
		h.write(h.w.Repo, h.edited(""))
		return true
	case "rebase":
		return h.rebase(h.upstream(detail))
	case "merge":
		h.merge()
	default:
		h.t.Fatalf("there is no step %q", verb)
	}
	return false
}

func (h *history) sh(script string) string {
	h.t.Helper()
	return strings.TrimSpace(h.actors[h.now.caller].Sh(script).Exits(0).Stdout)
}

// differing returns the paths at which a folder is not as the tree has it.
func (h *history) differing(dir string, files map[string]string) []string {
	return slices.DeleteFunc(allPaths(), func(path string) bool {
		text, _ := os.ReadFile(filepath.Join(dir, path)) // A missing file is empty in files too.
		return string(text) == files[path]
	})
}

func (h *history) write(dir string, t *tree) {
	files := t.files(h.policy)
	for _, path := range h.differing(dir, files) {
		if files[path] != "" {
			h.w.Write(dir, world.Files{path: files[path]})
		} else if err := os.Remove(filepath.Join(dir, path)); err != nil {
			h.t.Fatal(err)
		}
	}
}

// expect makes sure that git came to the tree that the model has.
func (h *history) expect(t *tree) {
	h.t.Helper()
	if paths := h.differing(h.w.Repo, t.files(h.policy)); len(paths) > 0 {
		h.t.Fatalf("the model has lost track of %v", paths)
	}
}

func (m made) delta() delta { return between(m.parent, m.tree) }

// recall returns an earlier commit: the first, the latest, or one of the last few.
func (h *history) recall(which string) made {
	switch {
	case len(h.past) == 0:
		return made{h.now.commits[0], h.now.base()}
	case which == "first":
		return h.past[0]
	case which == "latest":
		return h.past[len(h.past)-1]
	}
	return pick(h, h.past[max(0, len(h.past)-5):]...)
}

func (h *history) commit(next *tree) {
	if *next != *h.now.head() {
		h.write(h.w.Repo, next)
		h.record("true", next, nil)
	}
}

// record runs a script that must lead to the tree, and commits that. Those who had a hand in sources may count as its authors.
func (h *history) record(script string, next *tree, sources []commit) {
	id := h.sh(fmt.Sprintf("%s && git add -A && git commit -qm 'step %d' && git rev-parse HEAD", script, len(h.steps)))
	h.expect(next)
	c := commit{id: id, tree: next, by: h.now.caller, hands: []string{h.now.caller}, origin: len(h.steps)}
	for _, source := range sources {
		c.hands = append(c.hands, source.hands...)
		c.sources = slices.Concat(c.sources, source.sources, []int{source.origin})
	}
	h.past = append(h.past, made{c, h.now.head()})
	h.now.commits = append(h.now.commits, c)
	h.now.issue = ""
}

// handle notes that the caller has rewritten a commit, which may or may not make them its author.
func (h *history) handle(c *commit) {
	c.hands = append(slices.Clone(c.hands), h.now.caller)
	if c.by != h.now.caller {
		c.by = ""
	}
}

// reset keeps the first few of the change's commits, and returns the others.
func (h *history) reset(how string, keep int) []commit {
	h.sh("git reset -q " + how + " " + h.now.commits[keep].id)
	dropped := slices.Clone(h.now.commits[keep+1:])
	h.now.commits, h.now.issue = h.now.commits[:keep+1], ""
	return dropped
}

// replace puts one commit in the place of all that follow the first few.
func (h *history) replace(keep int, next *tree) {
	dropped := h.reset("--mixed", keep)
	h.write(h.w.Repo, next)
	if *next != *h.now.head() {
		h.record("true", next, dropped)
	}
}

func (h *history) squash() { h.replace(0, h.now.head()) }

func (h *history) isMerged() bool {
	return slices.ContainsFunc(h.now.commits, func(c commit) bool { return c.behind })
}

// straighten squashes a merge away, before a step that takes commits apart.
func (h *history) straighten() {
	if h.isMerged() {
		h.squash()
	}
}

func (h *history) amend(next *tree) {
	h.straighten()
	h.replace(max(0, h.now.last()-1), next)
}

// revert takes back the last commit, which may be the target's.
func (h *history) revert() {
	if n := h.now.last(); n > 0 {
		h.commit(h.now.tree(n - 1))
	} else if n := len(h.landings); n > 0 {
		h.commit(h.landings[n-1].before)
	}
}

// split makes two commits of the change, and deals its edits out between them.
func (h *history) split() {
	edits, head := h.now.net(), h.now.head()
	h.random.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	h.replace(0, edits[:(len(edits)+1)/2].onto(h.now.base()))
	h.commit(head)
}

// bringBack repeats an earlier commit's edits by a script, if git can.
func (h *history) bringBack(script string, source made) {
	next := source.delta().onto(h.now.head())
	if *next == *h.now.head() || source.delta().clashes(between(source.parent, h.now.head())) {
		h.commit(next)
		return
	}
	h.record(script, next, []commit{source.commit})
}

func (h *history) cherryPick(source made) {
	h.bringBack("git cherry-pick -n "+source.id+" >&2", source)
}

func (h *history) checkOutFile(source made) {
	edits := source.delta()
	if len(edits) == 0 {
		return
	}
	file, next := pick(h, edits...).spot().file, *h.now.head()
	for _, i := range spotsWhere(func(s spot) bool { return s.file == file }) {
		next[i] = source.tree[i]
	}
	path := next.path(file)
	if next == *h.now.head() || path != h.now.head().path(file) || next.files(h.policy)[path] == "" {
		h.commit(&next)
		return
	}
	h.record("git checkout -q "+source.id+" -- "+path, &next, nil)
}

func (h *history) putAside() {
	aside := made{commit{tree: h.now.head()}, h.now.base()}
	for _, c := range h.reset("--mixed", 0) {
		aside.hands = append(aside.hands, c.hands...)
	}
	if len(aside.delta()) > 0 {
		aside.id = h.sh("git add -A && git stash -q && git rev-parse refs/stash")
		h.stash = append(h.stash, aside)
	}
}

func (h *history) takeUp() {
	if n := len(h.stash); n > 0 {
		h.bringBack("git stash apply -q "+h.stash[n-1].id+" >&2", h.stash[n-1])
		h.stash = h.stash[:n-1]
	}
}

func (h *history) park() {
	if h.now.branch != "" && h.now.last() > 0 {
		parked := *h.snapshot()
		parked.caller = h.now.commits[h.now.last()].hands[0]
		h.parked = append(h.parked, parked)
	}
}

func (h *history) startBranch(detached bool) {
	caller := h.now.caller
	if h.now.last() > 0 {
		// Whoever starts afresh has had no hand in the work that they leave.
		h.now.caller = h.now.commits[h.now.last()].hands[0]
	}
	h.park()
	lineage := fmt.Sprint("work", h.nextSerial())
	h.now = work{commits: []commit{h.now.commits[0]}, branch: lineage, lineage: lineage, target: h.now.target, caller: caller}
	how := "-c " + lineage
	if detached {
		how, h.now.branch = "--detach", ""
	}
	h.sh("git switch -q " + how + " " + h.now.commits[0].id)
}

// switchBranch goes back to the branch that was left the longest ago, and brings it up to date.
func (h *history) switchBranch() {
	if len(h.parked) == 0 {
		return
	}
	h.park()
	tip, target := h.now.commits[0], h.now.target
	h.now, h.parked = h.parked[0], h.parked[1:]
	h.now.target, h.now.issue = target, ""
	h.sh("git switch -q " + h.now.branch)
	if tip.id != h.now.commits[0].id {
		h.rebase(tip)
	}
}

func (h *history) renameTarget() {
	target := fmt.Sprint("trunk", h.nextSerial())
	h.sh(fmt.Sprintf("git -C ../remote.git branch -m %s %s && git fetch -qp && git remote set-head origin -a", h.now.target, target))
	h.actors["person"].Run("seconder", "init", "--target", target).Exits(0)
	h.now.target = target
}

// upstream lands a commit from a clone that has no gate, fetches it, and returns it.
func (h *history) upstream(detail string) commit {
	next := h.news(detail)
	other := h.w.Process().In(h.w.Path("other"))
	h.write(other.Dir, next)
	script := `git fetch -q origin %[1]s && git reset -q FETCH_HEAD && git add -A && git commit -qm upstream &&
		git push -q origin HEAD:%[1]s && git -C ../shop fetch -q && git rev-parse HEAD`
	id := other.Sh(fmt.Sprintf(script, h.now.target)).Exits(0).Stdout
	h.landings = append(h.landings, landing{h.now.base(), next, h.tick()})
	h.remark(" (upstream %v)", between(h.now.base(), next))
	return commit{id: strings.TrimSpace(id), tree: next}
}

// replay returns the change's commits as they would be on a new tip, without those that would be empty.
func (h *history) replay(tip commit) []commit {
	commits := []commit{tip}
	for i := 1; i <= h.now.last(); i++ {
		c, parent := h.now.commits[i], commits[len(commits)-1].tree
		c.tree = h.now.made(i).onto(parent)
		if *c.tree != *parent {
			h.handle(&c)
			commits = append(commits, c)
		}
	}
	return commits
}

// rebase moves the change onto a new tip, and reports whether git did that with the same commits and no conflict.
func (h *history) rebase(tip commit) (clean bool) {
	wasMerged := h.isMerged()
	h.straighten()
	old, commits := h.now.commits[0], h.replay(tip)
	clean = !h.now.editsAfter(0).clashes(between(old.tree, tip.tree))
	h.now.commits, h.now.issue = commits[:1:1], ""
	if !clean {
		h.sh("git reset -q --hard " + tip.id)
		for _, c := range commits[1:] {
			h.write(h.w.Repo, c.tree)
			h.record("true", c.tree, []commit{c})
		}
		return false
	}
	ids := h.sh(fmt.Sprintf("git rebase -q --onto %[1]s %[2]s && git rev-list --reverse %[1]s..HEAD", tip.id, old.id))
	for i, id := range strings.Fields(ids) {
		commits[i+1].id = id
	}
	h.now.commits = commits
	h.expect(h.now.head())
	return !wasMerged
}

func (h *history) merge() {
	tip := h.upstream("")
	if h.now.last() == 0 || h.now.editsAfter(0).clashes(between(h.now.base(), tip.tree)) {
		h.rebase(tip)
		return
	}
	commits := h.replay(tip)
	merge := commits[len(commits)-1]
	merge.id = h.sh("git merge -q --no-edit " + tip.id + " >&2 && git rev-parse HEAD")
	for i := 1; i < len(commits); i++ {
		commits[i].behind = true
	}
	merge.behind = false
	h.now.commits, h.now.issue = append(commits, merge), ""
	h.expect(h.now.head())
}
