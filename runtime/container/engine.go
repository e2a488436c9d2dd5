package container

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/process"
)

// patience bounds the wait for an engine to list or remove containers.
const patience = time.Minute

// Check makes sure that the engine answers. It starts no container and pulls no image.
func Check(ctx context.Context, planned *compiler.Container, policyDir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("it gave no answer in a minute"))
	defer cancel()
	client := process.Site{Dir: policyDir, Env: process.Environ(), Owner: "container"}
	argv, stderr := slices.Concat(planned.Engine, []string{"ps"}), &process.Tail{Limit: 500}
	err := client.Run(ctx, process.Command{Argv: argv, Stderr: stderr})
	if process.CouldNotStart(err) {
		return fmt.Errorf("the container cannot be started: %w; install %s, or take `container` out of the repo block", err, argv[0])
	} else if err != nil {
		return fmt.Errorf("the container cannot be started: %w\n%s\nStart its engine, or mend its settings, until this works: %s", err, stderr, shellLine(argv))
	}
	return nil
}

// removeLater starts a shell that removes the container once its stdin closes. That
// happens when remove is called, and also when conductor is killed. Ending the client
// would not do, since the container is the engine's child.
func (s Site) removeLater(name string) (remove func(), err error) {
	// Podman's rm alone first waits for ten seconds, and compose's down spares a container of `run`.
	engine := shellLine(s.BareEngine())
	script := fmt.Sprintf("read -r _; %s kill %s; %[1]s rm -f -v %[2]s", engine, name)
	if s.IsCompose() {
		script += "; " + shellLine(s.engine()) + " down --timeout 1"
	}
	// #nosec G204 -- the engine is quoted, and conductor made up the name.
	shell := exec.Command("sh", "-c", script) // it has no owner, so that no sweep ends it
	shell.Dir, shell.Env = s.Client.Dir, s.Client.Env
	process.Isolate(shell)
	stdin, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	return func() {
		_ = stdin.Close()
		defer time.AfterFunc(patience, func() { _ = shell.Process.Kill() }).Stop()
		_ = shell.Wait() // it fails when the container has removed itself, as most do
	}, err
}

func shellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = process.ShellWord(word)
	}
	return strings.Join(words, " ")
}
