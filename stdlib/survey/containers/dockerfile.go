package containers

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// instruction is one of a Dockerfile, with its continued lines joined.
type instruction struct {
	keyword, rest string
	line          int
}

const keywords = "FROM RUN CMD LABEL MAINTAINER EXPOSE ENV ADD COPY ENTRYPOINT VOLUME USER WORKDIR ARG ONBUILD STOPSIGNAL HEALTHCHECK SHELL"

func instructionsOf(text string) (all []instruction) {
	escape := `\`
	if regexp.MustCompile("(?im)^# *escape *= *`").MatchString(text) {
		escape = "`"
	}
	heredoc := regexp.MustCompile(`(?:^|\s)\d*<<-?["']?([A-Za-z_]\w*)`)
	var awaited []string
	joined, start := "", 0
	for i, line := range strings.Split(text+"\n", "\n") {
		line = strings.TrimSpace(line)
		if len(awaited) > 0 {
			if line == awaited[0] {
				awaited = awaited[1:]
			}
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if joined == "" {
			start = i + 1
		}
		part, continued := strings.CutSuffix(line, escape)
		if joined += part + " "; continued || strings.TrimSpace(joined) == "" {
			continue
		}
		keyword := strings.Fields(joined)[0]
		all = append(all, instruction{strings.ToUpper(keyword), strings.TrimSpace(strings.TrimSpace(joined)[len(keyword):]), start})
		for _, match := range heredoc.FindAllStringSubmatch(joined, -1) {
			awaited = append(awaited, match[1])
		}
		joined = ""
	}
	return all
}

// arguments returns the flags, and the rest in either notation.
func (in instruction) arguments() (flags map[string]string, words []string) {
	flags, words = map[string]string{}, strings.Fields(in.rest)
	for ; len(words) > 0 && strings.HasPrefix(words[0], "--"); words = words[1:] {
		name, value, _ := strings.Cut(words[0][2:], "=")
		flags[name] = value
	}
	var listed []string
	if json.Unmarshal([]byte(strings.Join(words, " ")), &listed) == nil {
		return flags, listed
	}
	return flags, words
}

// stagesOf returns the name of each stage, or "" for one that has none.
func stagesOf(instructions []instruction) (stages []string) {
	for _, in := range instructions {
		if _, words := in.arguments(); in.keyword == "FROM" && len(words) == 3 {
			stages = append(stages, strings.ToLower(words[2]))
		} else if in.keyword == "FROM" {
			stages = append(stages, "")
		}
	}
	return stages
}

func (c *checker) dockerfile(file *source.File) {
	if custom := regexp.MustCompile(`(?im)^# *syntax *= *(\S+)`).FindStringSubmatch(file.Text); custom != nil && !strings.Contains(custom[1], "docker/dockerfile") {
		return // another language
	}
	instructions := instructionsOf(file.Text)
	stages := stagesOf(instructions)
	if len(stages) == 0 {
		c.report(runtime.High, file, 1, "It has no FROM.")
	}
	begun := 0
	for _, in := range instructions {
		flags, words := in.arguments()
		switch {
		case !slices.Contains(strings.Fields(keywords), in.keyword):
			c.report(runtime.High, file, in.line, "%s is no instruction. A line above may lack its backslash.", in.keyword)
		case in.keyword == "FROM":
			if begun++; len(words) != 1 && (len(words) != 3 || !strings.EqualFold(words[1], "as")) {
				c.report(runtime.High, file, in.line, "FROM takes an image, and then only AS and a name.")
			}
		case begun == 0 && len(stages) > 0 && in.keyword != "ARG":
			c.report(runtime.High, file, in.line, "%s comes before the first FROM.", in.keyword)
		case (in.keyword == "CMD" || in.keyword == "ENTRYPOINT") && strings.HasPrefix(in.rest, "['"):
			c.report(runtime.High, file, in.line, "%s needs double quotes in its list. As it is, a shell gets the brackets.", in.keyword)
		case in.keyword != "COPY" && in.keyword != "ADD":
		case len(words) < 2:
			c.report(runtime.High, file, in.line, "%s needs a source and a destination.", in.keyword)
		case flags["from"] != "":
			c.copiedStage(file, in, strings.ToLower(flags["from"]), stages[:max(0, begun-1)], stages)
		default:
			for _, name := range words[:len(words)-1] {
				c.copiedFile(file, in, strings.Trim(name, `"'`))
			}
		}
	}
}

func (c *checker) copiedStage(file *source.File, in instruction, from string, earlier, all []string) {
	if number, err := strconv.Atoi(from); err == nil && number >= len(earlier) || !slices.Contains(earlier, from) && slices.Contains(all, from) {
		c.report(runtime.High, file, in.line, "It copies from %s, which is no earlier stage.", from)
	} else if near := lang.Suggest(from, earlier); err != nil && !slices.Contains(earlier, from) && strings.HasPrefix(near, "Did you mean") {
		c.report(runtime.Medium, file, in.line, "It copies from %s, which is no stage, and so is taken for an image. %s", from, near)
	}
}

// copiedFile looks in the contexts that compose files give, or else wherever one could be.
func (c *checker) copiedFile(file *source.File, in instruction, name string) {
	if strings.ContainsAny(name, "$*?[<:\\") || strings.Contains(name, "..") {
		return
	}
	contexts, known := c.contexts[file.Path]
	if !known {
		contexts = slices.Collect(source.Upward(file.Dir))
	}
	if slices.ContainsFunc(contexts, func(context string) bool { return c.mayExist(path.Join(context, name)) }) {
		return
	}
	severity, name := runtime.High, path.Clean(strings.TrimPrefix(name, "/"))
	if !known && (c.mayBeBuilt(name) || slices.ContainsFunc(c.tree.Files, func(other *source.File) bool { return strings.Contains(other.Path+"/", "/"+name+"/") })) {
		severity = runtime.Medium
	}
	c.report(severity, file, in.line, "%s names %s, which the build context does not have.", in.keyword, name)
}

// mayBeBuilt reports whether a release might put such a file in a context of its own making.
func (c *checker) mayBeBuilt(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"bin", "build", "dist", "out", "target"}, first) ||
		slices.Contains([]string{".jar", ".war", ".whl", ".gz", ".tgz", ".zip", ".deb", ".rpm", ".apk", ".exe"}, path.Ext(name)) ||
		c.tree.Has(".goreleaser.yml") || c.tree.Has(".goreleaser.yaml") || path.Ext(name) == "" && (c.tree.Has("go.mod") || c.tree.Has("Cargo.toml"))
}
