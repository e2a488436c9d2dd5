package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hashicorp/go-hclog"

	"github.com/conductor/conductor/runtime/fleet"
)

const (
	// sibling is the program that can reach Temporal.
	sibling = "conductor-temporal"
	// callerVariable has the version of the conductor that handed over.
	callerVariable = "CONDUCTOR_HANDED_OVER_BY"
	leavingNotice  = "Leaving the run to its workers"
)

// Dial connects to Temporal.
type Dial func(context.Context, hclog.Logger) (fleet.Cluster, error)

// temporalLink is what an invocation needs to reach Temporal, or to have its sibling do so.
type temporalLink struct {
	// dial is nil in a program without the SDK.
	dial    Dial
	cluster fleet.Cluster
	// args and startDir are those that the process was started with.
	args     []string
	startDir string
	// stale says why the run at hand could not be brought up to date.
	stale error
}

func (t *temporalLink) close() {
	if t.cluster != nil {
		t.cluster.Close()
	}
}

const localEngine, temporalEngine = "local", "temporal"

func (a *app) chooseEngine(ctx context.Context, w *workplace, opts *application) error {
	switch opts.engine {
	case localEngine, "":
		return nil
	case temporalEngine:
		opts.onWorkers, a.signals.notice = true, leavingNotice
		return a.connect(ctx, w)
	}
	return fmt.Errorf("--engine must be %s or %s", localEngine, temporalEngine)
}

// needTemporal returns only in a program that can reach Temporal. Any other becomes that
// one, which does the command from the start. So nothing may have been read or printed.
func (a *app) needTemporal() error {
	if a.driver != nil {
		return errors.New("a run on Temporal is done by its workers, and not by this session; give the command in a terminal")
	}
	if a.temporal.dial != nil {
		if caller := os.Getenv(callerVariable); caller != "" && caller != version() {
			return fmt.Errorf("conductor is version %s, and %s is %s; install both from the same archive or commit", caller, sibling, version())
		}
		return os.Unsetenv(callerVariable)
	}
	self, _ := os.Executable() // without it, PATH may still have the sibling
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), sibling))
	if err != nil {
		path, err = exec.LookPath(sibling)
	}
	if err != nil {
		return fmt.Errorf("this needs %s, which is neither beside conductor nor on PATH; install both from the same archive or commit", sibling)
	}
	if a.temporal.startDir != "" {
		err = os.Chdir(a.temporal.startDir)
	}
	if err == nil {
		err = syscall.Exec(path, append([]string{path}, a.temporal.args...), append(os.Environ(), callerVariable+"="+version()))
	}
	return fmt.Errorf("start %s: %w", path, err)
}

// connect lets a workplace's sessions give orders to workers.
func (a *app) connect(ctx context.Context, w *workplace) (err error) {
	if a.temporal.cluster == nil {
		if err = a.needTemporal(); err == nil {
			a.temporal.cluster, err = a.temporal.dial(ctx, w.Log)
		}
	}
	w.Cluster = a.temporal.cluster
	return err
}

// connectFor is connect if the run is one that workers drive, and does nothing for any other.
func (a *app) connectFor(ctx context.Context, w *workplace, id string) error {
	mirror, err := w.Store.Mirror(id)
	if mirror == nil {
		return err
	}
	a.signals.notice = leavingNotice
	if a.temporal.stale != nil && a.driver == nil { // mending that would not help a session
		return a.temporal.stale
	}
	return a.connect(ctx, w)
}

// connectToLook is connectFor for a command that only shows a run, and so can do without
// Temporal. It reports whether workers drive the run, and Temporal can be asked about them.
func (a *app) connectToLook(ctx context.Context, w *workplace, id string) bool {
	if mirror, _ := w.Store.Mirror(id); mirror == nil || !mirror.Driven || a.temporal.stale != nil || a.driver != nil { // reading the run reports any error
		return false
	}
	err := a.connect(ctx, w)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		a.log.Warnf("Whether run %s still has workers is not known: %s", id, reason)
	}
	return err == nil
}
