package compiler

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
)

// Container is a `run` command of docker, podman or compose, less what is to run in it.
type Container struct {
	// Engine is what comes before "run", and Options what comes between that and Image.
	Engine, Options []string
	// Image is, for compose, the name of a service.
	Image string
}

// Argv returns the command as it was written, or nil for a nil container.
func (c *Container) Argv() []string {
	if c == nil {
		return nil
	}
	return slices.Concat(c.Engine, []string{"run"}, c.Options, []string{c.Image})
}

// IsCompose reports `docker compose`, `podman-compose` and their like.
func (c *Container) IsCompose() bool { return !slices.Equal(c.BareEngine(), c.Engine) }

// BareEngine is Engine without compose: docker for both `docker compose` and `docker-compose`.
func (c *Container) BareEngine() []string {
	for i, word := range c.Engine {
		if word == "compose" && i > 0 {
			return c.Engine[:i:i]
		} else if program := path.Base(word); program == "docker-compose" || program == "podman-compose" {
			return append(c.Engine[:i:i], strings.TrimSuffix(program, "-compose"))
		}
	}
	return c.Engine
}

// IsPodman reports podman, with or without compose.
func (c *Container) IsPodman() bool {
	return slices.ContainsFunc(c.Engine, func(word string) bool { return strings.HasPrefix(path.Base(word), "podman") })
}

func (s scope) container(attr *lang.Attr) *Container {
	if _, given := s.constant(attr); !given {
		return nil
	}
	words := s.strs(attr)
	run, last := slices.Index(words, "run"), len(words)-1
	if run < 1 || run == last || slices.Contains(words, "") || strings.HasPrefix(words[last], "-") {
		s.errorf(attr.Expr.Range(), "Invalid value",
			`%q must be a "run" command that ends with an image or a service, such as ["docker", "run", "golang:1.26"] or ["docker", "compose", "run", "app"].`, attr.Name)
		return nil
	}
	return &Container{Engine: words[:run:run], Options: words[run+1 : last : last], Image: words[last]}
}
