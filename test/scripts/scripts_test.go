// Package scripts tells each story in this folder to the built binary. ../README.md says how to write one.
package scripts

import (
	"testing"

	"seconder/test/world"
	"seconder/test/world/script"
)

func TestMain(m *testing.M) { world.Main(m) }

func TestScripts(t *testing.T) { script.Run(t, ".") }
