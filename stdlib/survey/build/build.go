// Package build is the domain that builds each part of a project.
package build

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/detect"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

const name = "build"

// Domain returns the domain.
func Domain() survey.Domain { return survey.Domain{Name: name, OtherNeeds: needs, Check: once} }

func needs(p *survey.Project) []runtime.Need {
	var commands []string
	for _, manifest := range unknownManifests(p) {
		command := usualCommands()[manifest]
		if command == "gradle assemble" && p.Has("gradlew") {
			command = "./gradlew assemble"
		}
		commands = append(commands, command)
	}
	if commands == nil {
		return nil
	}
	return survey.CommandNeeds(name, fmt.Sprintf("run = %q", strings.Join(slices.Compact(commands), " && ")))
}

// usualCommands are offered, and not run unasked, for the stacks that conductor does not know.
func usualCommands() map[string]string {
	return map[string]string{
		"pom.xml": "mvn --batch-mode compile", "build.gradle": "gradle assemble", "build.gradle.kts": "gradle assemble",
		"CMakeLists.txt": "cmake -S . -B build && cmake --build build", "mix.exs": "mix compile", "Package.swift": "swift build",
	}
}

func unknownManifests(p *survey.Project) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(usualCommands())), func(manifest string) bool { return !p.Has(manifest) })
}

// Await returns the scratch folder once it holds what the build makes, which tests and
// the app may need, and must not meet half made. A build that fails says so itself.
func Await(ctx context.Context, p *survey.Project) (*survey.Project, error) {
	if policy := p.Policy.Domains[name]; policy.Waiver == "" && policy.Run != nil {
		survey.RunInstead(ctx, p, name)
	} else if policy.Waiver == "" {
		scripts(ctx, p)
	}
	return p.Scratch(ctx)
}

// Following makes a domain that looks for files wait for the build, if a gate's change
// touches what git ignores: it must then see what is really made.
func Following(domain survey.Domain) survey.Domain {
	check := domain.Check
	domain.Check = func(ctx context.Context, p *survey.Project) survey.Result {
		if len(p.FormerIgnores()) > 0 {
			if _, err := Await(ctx, p); err != nil {
				return survey.NotSetUp(err)
			}
		}
		return check(ctx, p)
	}
	return domain
}

func once(ctx context.Context, p *survey.Project) survey.Result {
	tree, err := source.Of(ctx, p)
	if err != nil {
		return survey.Result{Status: survey.NotChecked, Reason: err.Error()}
	}
	parts, _ := Parts(ctx, p, name) // it fails only as the tree does
	// Go may embed what the scripts make.
	results := slices.Clone(scripts(ctx, p))
	for _, part := range parts {
		if part.Go {
			results = append(results, buildGo(ctx, p, part))
		}
	}
	results = append(results, Cargo(ctx, p).Result, parsePython(ctx, p, tree, parts), parseScripts(ctx, p, tree, parts))
	for _, manifest := range unknownManifests(p) {
		results = append(results, survey.Result{Status: survey.NotChecked, Reason: "conductor does not know how to build a project with " + manifest + ".", Remedy: giveCommand})
	}
	return survey.Join(results, "Nothing here is built.")
}

const giveCommand = `Install what the build needs, or give its command in the repo block: survey { domain "build" { run = "…" } }`

// scripts runs the build scripts of Node packages, once for all who ask.
func scripts(ctx context.Context, p *survey.Project) []survey.Result {
	results, _ := survey.Shared(p, "build scripts", func() (results []survey.Result, _ error) {
		parts, err := Parts(ctx, p, name)
		for _, part := range scripted(p, parts) {
			results = append(results, runScript(ctx, p, part))
		}
		return results, err
	})
	return results
}

// scripted returns the parts that build themselves, and with that any workspace beneath.
func scripted(p *survey.Project, parts []Part) (chosen []Part) {
	builds := func(part Part) bool { return part.Node && detect.Build(part.FS(p)).Command != "" }
	var workspaces []Part
	for _, part := range parts {
		if !part.Node || slices.ContainsFunc(workspaces, func(w Part) bool { return w.Holds(part.Dir) }) {
			continue
		}
		isWorkspace := detect.Build(part.FS(p)).Members != ""
		if isWorkspace {
			workspaces = append(workspaces, part)
		}
		if builds(part) || isWorkspace && slices.ContainsFunc(parts, func(member Part) bool { return part.Holds(member.Dir) && builds(member) }) {
			chosen = append(chosen, part)
		}
	}
	return chosen
}

func runScript(ctx context.Context, p *survey.Project, part Part) survey.Result {
	scratch, err := p.Scratch(ctx)
	if err == nil {
		err = part.SetUp(ctx, scratch)
	}
	if err != nil {
		return survey.NotSetUp(err)
	}
	build := detect.Build(part.FS(p))
	if build.Command == "" {
		build.Command = build.Members
	}
	output, err := scratch.Output(ctx, part.Command("sh", "-c", build.Command), runtime.ProjectCommand, "NEXT_TELEMETRY_DISABLED=1", "DO_NOT_TRACK=1")
	return judge(scratch, path.Join(part.Dir, "package.json"), build.Command, output, err)
}

func buildGo(ctx context.Context, p *survey.Project, part Part) survey.Result {
	scratch, err := p.Scratch(ctx)
	if err != nil {
		return survey.NotSetUp(err)
	}
	argv := part.Command("go", "build", "-buildvcs=false", "-o", os.DevNull, "./...")
	output, err := scratch.Output(ctx, argv, runtime.ProjectCommand)
	if strings.Contains(output, "listed in go.work") {
		output, err = scratch.Output(ctx, argv, runtime.ProjectCommand, "GOWORK=off")
	}
	if strings.Contains(output, "matched no packages") { // a module that only pins tools
		return survey.Result{Status: survey.NotApplicable}
	}
	return judge(scratch, path.Join(part.Dir, "go.mod"), "go build ./...", output, err)
}

// machineFaults are what build tools say when the fault is not in the project.
var machineFaults = []string{
	"dial tcp", "ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED", "ETIMEDOUT", "Failed to fetch", "403 Forbidden", "GOPROXY=off", "toolchain not available",
	"requires go >=", "C compiler", "pkg-config", "replacement directory ../", "out of memory", "no space left", "requires Node.js", "Node.js version",
	"Could not resolve host", "failed to download", "requires rustc", "linker `cc` not found", ": command not found", ": not found",
}

func judge(scratch *survey.Project, manifest, command, output string, err error) survey.Result {
	if err == nil {
		return survey.Result{Status: survey.Pass}
	}
	end := survey.LastLines(output)
	if !survey.SaidNo(err) || slices.ContainsFunc(machineFaults, func(fault string) bool { return strings.Contains(end, fault) }) {
		return survey.Result{Status: survey.NotChecked, Reason: fmt.Sprintf("`%s` could not do its work for %s: %v\n%s", command, manifest, err, end), Remedy: giveCommand}
	}
	findings := scratch.Diagnostics(path.Dir(manifest), output)
	if findings == nil {
		failure := runtime.Finding{Severity: runtime.High, Message: fmt.Sprintf("`%s` fails: %s\n%s", command, survey.Complaint(output), end)}
		if failure.Path, failure.Line = scratch.Blame(path.Dir(manifest), output); failure.Path == "" {
			failure.Path = manifest
		}
		findings = append(findings, failure)
	}
	return survey.Result{Status: survey.Fail, Findings: findings}
}
