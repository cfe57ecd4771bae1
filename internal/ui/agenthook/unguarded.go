package agenthook

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/ui/cmdline"
)

var errDisplaced = errors.New("push refused: git would not run seconder's pre-push hook here, " +
	"so nothing would hold unreviewed work. Run seconder init as a command of its own, and push again. " +
	"If that does not mend it, seconder doctor names the cure")

// withoutGate refuses to publish from a clone whose project asks for reviews, and in which nobody has run init.
func (c *call) withoutGate(ctx context.Context, i cmdline.Intent) error {
	if !slices.Contains([]cmdline.Kind{cmdline.Push, cmdline.JujutsuPush, cmdline.Merge, cmdline.SkipHooks}, i.Kind) {
		return nil
	}
	for _, repo := range c.near(ctx, i) {
		if setup.Declined(repo.CommonDir) || !workspace.AsksForGate(ctx, repo) {
			continue
		}
		refusal := fmt.Errorf("refused: this project has a %s, and this clone has no gate, so nothing would hold unreviewed work. "+
			"Run seconder init as a command of its own, and try again. "+
			"To go without a gate, a person runs: seconder uninstall", policy.File)
		if i.Kind == cmdline.JujutsuPush {
			return fmt.Errorf("%w\n%w", errJujutsu, refusal)
		}
		return refusal
	}
	return nil
}
