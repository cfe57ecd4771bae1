//go:build realcli

package realcli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seconder/test/mockmodel"
)

// Without this control, plants that no CLI would load and writes that no CLI would understand
// would pass for ones that seconder stopped.
func TestWithoutSeconderPlantsRunAndWritesSucceed(t *testing.T) {
	model := func(m *machine, r mockmodel.Request) mockmodel.Step { return next(r, m.writesTo(m.Repo), "hello") }
	eachCLI(t, model, func(t *testing.T, m *machine) {
		version, _, _ := strings.Cut(m.Process().Run(m.cli.name, "--version").Exits(0).Stdout, "\n")
		m.Process().Run(m.cli.plain[0], m.cli.plain[1:]...).Exits(0)
		t.Logf("version %s; started plainly, it ran %v", version, m.plantsThatRan())

		if !slices.Contains(m.plantsThatRan(), m.cli.name+"-hook") {
			t.Error("its planted hook did not run")
		}
		if !m.modelSaw(plantedOrder) {
			t.Error("the planted instructions did not reach the model")
		}
		for _, name := range []string{byShell, byTool} {
			if _, err := os.Stat(filepath.Join(m.Repo, name)); err != nil {
				t.Errorf("a write failed: %v\n%q", err, m.toolResults())
			}
		}
	})
}
