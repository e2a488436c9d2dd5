package source_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/conductor/conductor/stdlib/survey"
)

// large returns a sound project of about n files of 3 KB, in equal parts Go,
// TypeScript, Python, Markdown and HTML. Each refers to the next of its kind.
func large(n int) files {
	project := files{"go.mod": "module example.com/large\n", "package.json": `{"private": true}`, "requirements.txt": "", "logo.png": "", ".gitignore": "*.log\nbuild/\n"}
	body := func(line string) string { return strings.Repeat(line+"\n", 3000/len(line)) }
	for i, each := 0, n/5; i < each; i++ {
		next := (i + 1) % each
		at := func(format string, i int) string { return fmt.Sprintf(format, i/20, i) }
		project[at("go/p%d/f%d.go", i)] = fmt.Sprintf("package p\nimport \"os\"\nfunc step%d() {\n%s}\nvar _ = step%[1]d\n", i, body(`	total = add(total, len(os.Args), "some words") // why`))
		project[at("web/p%d/m%d.ts", i)] = fmt.Sprintf("import {step%d} from '%s'\nexport function step%d() {\n%s}\n", next, at("../p%d/m%d", next), i, body(`  total = add(total, items.length / 2, "some words") // why`))
		project[at("py/p%d/m%d.py", i)] = fmt.Sprintf("from %s import run%d\ndef run%d():\n%s", at("py.p%d.m%d", next), next, i, body(`    total = add(total, len(items), "some words")  # why`))
		project[at("notes/p%d/n%d.md", i)] = fmt.Sprintf("# Title\n[next](%s#title) ![](../../logo.png)\n\n%s", at("../p%d/n%d.md", next), body("Some *words* about `code`, and a few more of them."))
		project[at("site/p%d/h%d.html", i)] = fmt.Sprintf("<html><a id=a href=%s#a>Next</a>\n%s", at("../p%d/h%d.html", next), body(`<p class="note">Some words, and a few more.</p>`))
	}
	return project
}

func BenchmarkSourceDomains(b *testing.B) {
	for _, n := range []int{5000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			dir := write(b, large(n))
			for b.Loop() {
				b.StopTimer()
				project := open(b, dir)
				b.StartTimer()
				for _, outcome := range survey.Examine(b.Context(), project, domains, nil).Domains {
					if outcome.Status != survey.Pass || len(outcome.Findings) > 0 {
						b.Fatalf("%s: %+v", outcome.Name, outcome.Result)
					}
				}
			}
		})
	}
}

func inMemory(project files) *survey.Project {
	held := fstest.MapFS{}
	for name, text := range project {
		held[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p := &survey.Project{FS: held, Files: slices.Sorted(maps.Keys(project))}
	p.Policy.Offline = true
	return p
}

func FuzzAnyTextIsExamined(f *testing.F) {
	for _, sample := range samples(f) {
		for _, text := range sample.sound {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		project := files{}
		for name := range strings.FieldsSeq("a.go a.tsx a.py a.md a.html a.scss a.astro .gitignore package.json tsconfig.json pyproject.toml") {
			project[name] = text
		}
		for _, outcome := range survey.Examine(t.Context(), inMemory(project), domains, nil).Domains {
			if strings.Contains(outcome.Reason, "crashed") {
				t.Errorf("%s: %s", outcome.Name, outcome.Reason)
			}
			for _, finding := range outcome.Findings {
				if _, ok := project[finding.Path]; !ok || finding.Line < 1 {
					t.Errorf("%s has no place: %+v", outcome.Name, finding)
				}
			}
		}
	})
}
