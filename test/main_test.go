// Package test holds the tests that drive the built binary. README.md says how to write one.
package test

import (
	"testing"

	"seconder/test/world"
)

func TestMain(m *testing.M) { world.Main(m) }
