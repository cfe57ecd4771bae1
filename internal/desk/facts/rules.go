package facts

import (
	"context"
	"fmt"
	"path"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// Rules is the policy as a commit holds it.
type Rules struct {
	policy.Policy
	// Text is the file's content, and Found whether there is one.
	Text  string
	Found bool
	// Fault says why the file cannot be read. Policy is then the default.
	Fault string
}

// Gates reports whether a change to a branch must be admitted: the branch is the target, or the policy names it.
// While the policy cannot be read, nothing says which branches are free, so all are gated.
func (r Rules) Gates(ref, target string, remotes ...string) bool {
	return ref == target || r.Fault != "" || r.GatesBranch(ref, remotes...)
}

// RulesAt reads the policy in a commit. The empty commit has none.
func RulesAt(ctx context.Context, store *git.Store, id string) (Rules, error) {
	rules := Rules{Policy: policy.Default()}
	commit, err := store.Commit(ctx, id)
	if err != nil {
		return rules, err
	}
	file, err := store.Lookup(ctx, commit.Tree, policy.File)
	if err != nil {
		return rules, err
	}
	if file.ID == "" {
		return rules, nil
	}
	rules.Found = true
	if file.Mode != git.ModeFile && file.Mode != git.ModeExecutable {
		rules.Fault = policy.File + " is a link or a folder; make it a plain file"
		return rules, nil
	}
	if rules.Text, _, err = store.Blob(ctx, file.ID, policy.MaxSize+1); err != nil {
		return rules, err
	}
	parsed, fault := policy.Parse([]byte(rules.Text))
	if fault != nil {
		rules.Fault = fault.Error()
		return rules, nil
	}
	rules.Policy = parsed
	return rules, nil
}

// Guide returns the project's instructions to reviewers at a commit, and the file that holds them,
// which is another when the guide is a link.
func Guide(ctx context.Context, store *git.Store, id, name string) (text, file string, err error) {
	commit, err := store.Commit(ctx, id)
	if err != nil {
		return "", "", err
	}
	// One link is followed, and a link to a link is not.
	for range 2 {
		at, err := lookupTyped(ctx, store, commit.Tree, name)
		if err != nil {
			return "", name, err
		}
		if !hasContent(at) {
			return "", name, nil
		}
		if text, _, err = store.Blob(ctx, at.ID, policy.MaxSize); err != nil {
			return "", "", fmt.Errorf("read the review guide: %w", err)
		}
		if at.Mode != git.ModeLink {
			return text, name, nil
		}
		name = path.Join(path.Dir(name), text)
	}
	return "", name, nil
}

// lookupTyped finds a path that a person typed, whose accents the tree may compose otherwise.
func lookupTyped(ctx context.Context, store *git.Store, tree, name string) (record.Version, error) {
	for _, spelling := range policy.Spellings(name) {
		at, err := store.Lookup(ctx, tree, spelling)
		if err != nil {
			return at, err
		}
		if at.ID != "" {
			return at, nil
		}
	}
	return record.Version{}, nil
}
