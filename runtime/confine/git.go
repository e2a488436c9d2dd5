package confine

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/process"
)

// gitCall is one run of git, outside the sandbox.
type gitCall struct {
	dir   string
	env   []string
	stdin io.Reader
}

// inRepository calls git on a repository, without a work tree.
func inRepository(commonDir string) gitCall {
	return gitCall{dir: commonDir, env: []string{"GIT_DIR=" + commonDir}}
}

func (g gitCall) output(ctx context.Context, arguments ...string) (string, error) {
	var stdout bytes.Buffer
	err := g.run(ctx, &stdout, arguments...)
	return stdout.String(), err
}

func (g gitCall) run(ctx context.Context, stdout io.Writer, arguments ...string) error {
	settings := []string{"-c", "core.fsmonitor=", "-c", "core.fsync=objects,reference"}
	cmd := exec.CommandContext(ctx, "git", append(settings, arguments...)...)
	stderr := process.Tail{Limit: 2048}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.stdin, stdout, &stderr
	cmd.Env = slices.Concat(process.Environ(), []string{"GIT_OPTIONAL_LOCKS=0"}, g.env)
	process.Isolate(cmd)
	if err := process.RunWhole(cmd); err != nil {
		return fmt.Errorf("git %s: %w: %s", arguments[0], err, stderr.String())
	}
	return nil
}

// records splits output whose records each end in a NUL.
func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
