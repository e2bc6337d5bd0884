package harness

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Starter gives the files of a harness to edit, by slash-separated name, for the directory StarterDir(name).
// A framework's id gives its shipped harness, and any other name a blank one.
func Starter(name string) (map[string][]byte, error) {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`).MatchString(name) {
		return nil, fmt.Errorf("%q cannot name a harness; use letters, digits and hyphens, as in my-framework", name)
	}
	f, shipped := Find(name)
	if !shipped {
		f = Framework{ID: "blank"}
	}
	files := f.files()
	files[".gitignore"] = []byte(".venv/\nnode_modules/\n__pycache__/\n")
	files["README.md"] = fmt.Appendf(nil, starterReadme, HarnessName(name),
		strings.Join(append(Setup(name), "fitproof prove "+HarnessName(name)), "\n"), Config(name))
	return files, nil
}

// HarnessName is the name under [harnesses] for a starter. A copy of a shipped harness gets a name of its
// own, so that its results are never taken for the original's.
func HarnessName(name string) string {
	if f, shipped := Find(name); shipped {
		return "my-" + f.ID
	}
	return strings.ToLower(name)
}

// StarterDir is where a starter belongs, below the directory of fitproof.toml.
func StarterDir(name string) string { return path.Join("harnesses", HarnessName(name)) }

// Setup lists the commands that install what a starter needs.
func Setup(name string) []string {
	dir := StarterDir(name)
	switch f, shipped := Find(name); {
	case !shipped:
		return nil
	case f.node:
		return []string{"npm ci --ignore-scripts --prefix " + dir}
	}
	return []string{"python3 -m venv " + dir + "/.venv", dir + "/.venv/bin/pip install -r " + dir + "/requirements.txt"}
}

// Config is the table of fitproof.toml that runs a starter.
func Config(name string) string {
	dir, python := StarterDir(name), "python3"
	if f, shipped := Find(name); shipped && !f.node {
		python = dir + "/.venv/bin/python"
	}
	return fmt.Sprintf("[harnesses.%s]\ncommand = [%q, %q]\n", HarnessName(name), python, dir+"/harness.py")
}

const starterReadme = "# %s\n\n" +
	"A harness for fitproof's two proofs. It needs Python 3.11 or later. From the directory of `fitproof.toml`:\n\n" +
	"```sh\n%s\n```\n\n" +
	"`fitproof.toml` must name it:\n\n" +
	"```toml\n%s```\n\n" +
	"Start with `harness.py`. The framework's task calls `drive`, its scorer calls `judge`, and `save_verdicts`\n" +
	"copies what the framework recorded to `verdicts.json`, which fitproof grades. `adapters/` knows no framework.\n"
