package links

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// setting is how a page reaches its reader, which decides what its addresses mean.
type setting int

const (
	// asIs is Markdown read on a forge, or a site that is nothing but its files.
	asIs setting = iota
	// served is a page or style sheet of an application, which has routes of its own.
	served
	// generated is a template, or the source of a site generator. It ends up at another address.
	generated
)

// surroundings is what lies in a folder or above it.
type surroundings struct {
	// generator is the folder of a site generator's sources, if any.
	generator   string
	application bool
}

func (r *resolver) around(dir string) surroundings {
	found, known := r.folders[dir]
	if known {
		return found
	}
	if dir != "." {
		found = r.around(path.Dir(dir))
	}
	for _, name := range r.tree.Children(dir) {
		stem, _, _ := strings.Cut(name, ".config.")
		file := r.tree.File(path.Join(dir, name))
		switch {
		case slices.Contains([]string{
			"_config.yml", "_config.toml", ".vitepress", ".vuepress", "hugo.toml", "hugo.yaml", "archetypes", "book.toml",
			"conf.py", ".eleventy.js", "mint.json", "docs.json", "_sidebar.md", "gatsby-config.js", "pelicanconf.py", "_quarto.yml",
		}, name),
			stem != name && slices.Contains([]string{"docusaurus", "astro", "eleventy", "rspress"}, stem),
			name == "config.toml" && r.tree.IsDir(path.Join(dir, "content")),
			name == "mkdocs.yml" && !r.tree.IsDir(path.Join(dir, "docs")):
			found.generator = dir
		case slices.Contains([]string{
			"package.json", "go.mod", "pyproject.toml", "requirements.txt", "Gemfile", "Cargo.toml", "pom.xml",
			"_redirects", "netlify.toml", "vercel.json", ".htaccess", "nginx.conf",
		}, name),
			file != nil && file.Role == source.Product && (file.Language == source.Python || file.Language.IsUnparsed()):
			found.application = true
		}
	}
	parent := path.Dir(dir)
	if path.Base(dir) == "docs" && slices.ContainsFunc([]string{"mkdocs.yml", "mkdocs.yaml", "zensical.toml", "website"}, func(name string) bool { return r.tree.Has(path.Join(parent, name)) }) {
		found.generator = dir
	}
	r.folders[dir] = found
	return found
}

func (r *resolver) settingOf(file *source.File) setting {
	found, known := r.settings[file]
	if !known {
		found = classify(file, r.around(file.Dir))
		r.settings[file] = found
	}
	return found
}

func classify(file *source.File, around surroundings) setting {
	name := file.Name()
	switch file.Language {
	case source.Markdown:
		stem := source.Stem(name)
		forForge := stem == strings.ToUpper(stem) && file.Dir == around.generator || strings.HasPrefix(file.Path, ".git")
		isContent := stem != "README" && slices.ContainsFunc(strings.Split(file.Dir, "/"), func(part string) bool {
			return slices.Contains([]string{"templates", "content", "pages", "routes", "_posts"}, part)
		})
		if !forForge && (around.generator != "" || isContent || file.HasFrontMatter() && stem != "SKILL") || strings.HasSuffix(name, ".mdx") {
			return generated
		}
		return asIs
	case source.HTML:
		isPart := !strings.Contains(strings.ToLower(file.Text[:min(len(file.Text), 2000)]), "<html") && around.application
		if isPart || around.generator != "" || isTemplate(file.Text) || strings.Contains("/"+file.Dir, "/templates") || !strings.HasPrefix(path.Ext(name), ".htm") {
			return generated
		}
	case source.Style:
		if !strings.HasSuffix(name, ".css") || around.generator != "" {
			return generated
		}
	case source.Component:
		return generated
	default:
		return served
	}
	if around.application {
		return served
	}
	return asIs
}

func isTemplate(text string) bool {
	return slices.ContainsFunc([]string{"{{", "{%", "<%", "<?php", " th:"}, func(mark string) bool { return strings.Contains(text, mark) })
}
