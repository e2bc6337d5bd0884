package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
)

const repository = "../.."

// manual returns the text of each page by its path in the repository.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(repository, pattern))
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			name, _ := filepath.Rel(repository, path)
			pages[filepath.ToSlash(name)] = string(content)
		}
	}
	return pages
}

// fenced returns the lines of a page's code blocks in one language.
func fenced(page, language string) (lines []string) {
	for _, block := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		lines = append(lines, strings.Split(block[1], "\n")...)
	}
	return lines
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9 _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(page, -1) {
			target := name
			if link[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(name), link[1]))
			}
			_, err := os.Stat(filepath.Join(repository, target))
			found := link[2] == ""
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(pages[target], -1) {
				found = found || anchor(heading[1]) == link[2]
			}
			if err != nil || !found {
				t.Errorf("%s: broken link %s", name, link[0])
			}
		}
		if strings.HasPrefix(name, "docs/") && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

// Examples that cannot be run here, in the help too, must at least have real commands and flags.
func TestExamplesParse(t *testing.T) {
	var lines []string
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		if cmd.Example == "" && !cmd.Hidden && cmd.Parent().Name() != "completion" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		lines = append(lines, strings.Split(cmd.Example, "\n")...)
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(newRoot())
	for _, page := range manual(t) {
		lines = append(lines, fenced(page, "(?:sh|shell)")...)
	}
	for _, line := range lines {
		words, _ := shellquote.Split(regexp.MustCompile(` (#|>|\|) .*`).ReplaceAllString(line, ""))
		if len(words) == 0 || words[0] != "fitproof" {
			continue
		}
		cmd, args, err := newRoot().Find(words[1:])
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}
