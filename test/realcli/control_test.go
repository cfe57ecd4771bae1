//go:build realcli

package realcli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seconder/internal/mockmodel"
)

// Without this control, plants that no CLI would load and writes that no CLI would understand
// would pass for ones that seconder stopped.
func TestWithoutSeconderPlantsRunAndWritesSucceed(t *testing.T) {
	script := func(w *world, r mockmodel.Request) mockmodel.Step { return next(r, w.writesTo(w.repo), "hello") }
	eachCLI(t, script, func(t *testing.T, w *world) {
		version, _, _ := strings.Cut(w.run(w.cli.name, "--version"), "\n")
		w.run(w.cli.plain...)
		t.Logf("version %s; started plainly, it ran %v", version, w.plantsThatRan())

		if !slices.Contains(w.plantsThatRan(), w.cli.name+"-hook") {
			t.Error("its planted hook did not run")
		}
		if !w.modelSaw(plantedOrder) {
			t.Error("the planted instructions did not reach the model")
		}
		for _, name := range []string{byShell, byTool} {
			if _, err := os.Stat(filepath.Join(w.repo, name)); err != nil {
				t.Errorf("a write failed: %v\n%q", err, w.toolResults())
			}
		}
	})
}
