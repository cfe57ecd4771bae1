package reviewer

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/sys/config"
)

// environment returns what the reviewer inherits, then what its launch sets; the later value wins.
// It is an allow-list because the caller's GIT_INDEX_FILE, agent markers and secrets must all stay behind.
func (d definition) environment(checkout string, set []string) []string {
	allowed := slices.Concat(d.adapter.inherits, d.Env, networkVariables(), []string{
		"HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*",
		"DBUS_SESSION_BUS_ADDRESS",                     // the keyring that holds a login
		"VOLTA_HOME", "ASDF_DATA_DIR", "MISE_DATA_DIR", // shims that stand in for node
	})
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !named(allowed, name)
	})
	return slices.Concat(inherited, set, []string{
		"PATH=" + strings.Join(searchPath(checkout), string(filepath.ListSeparator)),
		"NO_COLOR=1",
		"GIT_OPTIONAL_LOCKS=0", // or a plain git status rewrites the index, and voids the review
		"SECONDER_REVIEWER=1",
	})
}

func networkVariables() []string {
	return []string{
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	}
}

// searchPath is PATH without the folders through which a change could supply a program:
// relative ones, such as the node_modules/.bin that hook managers add, and those in the checkout.
func searchPath(checkout string) []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || within(checkout, dir)
	})
	if len(dirs) == 0 {
		return []string{os.DevNull} // an empty PATH means the working directory
	}
	return dirs
}

// program returns the absolute path of the reviewer's program, which is never one in the checkout.
func (d definition) program(checkout string) (string, error) {
	name, cure := d.Name, "install it with `npm install -g "+d.adapter.cli.Package+"`"
	if len(d.Command) > 0 {
		name, cure = d.Command[0], "correct the command of "+d.Name+" in "+config.Name()
	}
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = filepath.Join(os.Getenv("HOME"), rest)
	}
	if !strings.Contains(name, "/") {
		for _, dir := range searchPath(checkout) {
			path, err := exec.LookPath(filepath.Join(dir, name))
			if err != nil {
				continue
			}
			if !within(checkout, path) {
				return path, nil
			}
		}
		return "", fmt.Errorf("%q is not on PATH; %s", name, cure)
	}
	if !filepath.IsAbs(name) || within(checkout, name) {
		return "", fmt.Errorf("%q would be taken from the change under review; %s to an absolute path outside it", name, cure)
	}
	if _, err := exec.LookPath(name); err != nil {
		return "", fmt.Errorf("%q does not exist or is not executable; %s", name, cure)
	}
	return name, nil
}

// within reports whether path leads into checkout, which has no symbolic link in its name.
func within(checkout, path string) bool {
	if checkout == "" {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	return strings.HasPrefix(resolved+"/", checkout+"/")
}
