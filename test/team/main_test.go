// Package team_test drives the built binary where a team's server, its databases or its pages take part.
package team_test

import (
	"testing"

	"seconder/test/world"
)

func TestMain(m *testing.M) { world.Main(m) }
