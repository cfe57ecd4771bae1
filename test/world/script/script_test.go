package script_test

import (
	"testing"

	"seconder/test/world"
	"seconder/test/world/script"
)

func TestMain(m *testing.M) { world.Main(m) }

// These scripts never run seconder, so a failure here is the harness's own.
func TestCommands(t *testing.T) { script.Run(t, "testdata") }
