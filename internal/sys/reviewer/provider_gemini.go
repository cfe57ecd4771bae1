package reviewer

import (
	"maps"
	"path/filepath"
	"strings"

	"seconder/internal/core/agents"
)

// geminiRoutes are the variables that choose Gemini CLI's provider.
func geminiRoutes() []string {
	return []string{"GOOGLE_GENAI_USE_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"}
}

// geminiChoices reads a settings.json or a .env file.
func geminiChoices(path string) (choices, error) {
	if filepath.Base(path) == ".env" {
		var made choices
		err := readSettings(path, func(text []byte) error {
			made = variablesIn(strings.Split(string(text), "\n"), geminiRoutes())
			return nil
		})
		return made, err
	}
	var file struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	err := readSettings(path, asJSON(&file))
	return choices{"security.auth.selectedType": file.Security.Auth.SelectedType}, err
}

// geminiProvider only checks the repository's files. Gemini CLI reads the user's own itself.
func geminiProvider(_ definition, s setting) (provider, error) {
	home := settingsFolder(agents.Gemini)
	own := choices{}
	for _, name := range []string{".env", "settings.json"} {
		made, err := geminiChoices(filepath.Join(home, name))
		if err != nil {
			return provider{}, err
		}
		maps.Copy(own, made)
	}
	maps.Copy(own, exported(geminiRoutes()))
	for _, file := range s.inWorkTree(".gemini/settings.json", ".gemini/.env", ".env") {
		project, err := geminiChoices(file)
		if err != nil {
			return provider{}, err
		}
		if err := project.requireOwn(own, file, "set the same in "+filepath.Join(home, filepath.Base(file))); err != nil {
			return provider{}, err
		}
	}
	return provider{}, nil
}
