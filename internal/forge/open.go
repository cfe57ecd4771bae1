package forge

import (
	"fmt"

	"seconder/internal/config"
)

// Open returns the forge that an entry of the user configuration names.
func Open(entry config.Forge) (Forge, error) {
	return nil, fmt.Errorf("no adapter for %s", entry.Kind)
}
