package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/process"
)

// signals turns the first Ctrl-C into a cancellation, which saves the run, and
// the second into an exit that waits for nothing.
type signals struct {
	cancel context.CancelFunc
	// notice, if set before guard, says what happens where there is no run to save.
	notice string
	once   sync.Once
	runID  atomic.Pointer[string]
}

// guard starts to catch signals, on behalf of a run. Until then they simply end
// the process.
func (s *signals) guard(runID string) {
	s.runID.Store(&runID)
	s.once.Do(func() {
		received := make(chan os.Signal, 2)
		signal.Notify(received, os.Interrupt, syscall.SIGTERM)
		if !signal.Ignored(syscall.SIGHUP) { // under nohup, a closed terminal does not stop the run
			signal.Notify(received, syscall.SIGHUP)
		}
		// Without this, writing progress to a closed pipe would kill the process.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		go s.watch(received)
	})
}

func (s *signals) watch(received <-chan os.Signal) {
	<-received
	s.cancel()
	fmt.Fprintf(view.Interject(os.Stderr), "\n%s. Press Ctrl-C again to stop at once.\n", cmp.Or(s.notice, "Saving the run and stopping"))
	for again := range received {
		if again != syscall.SIGHUP { // a closing terminal sends more than one
			_ = process.Sweep(*s.runID.Load()) // the next resume sweeps again
			view.WithoutBoard(func() { os.Exit(exitInterrupted) })
		}
	}
}
