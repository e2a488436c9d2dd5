package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/survey"
)

const (
	startDeadline = 2 * time.Minute
	// mostStarts bounds how often an app that a request has crashed is started again.
	mostStarts = 6
)

// app is the project's own server. It is for one goroutine.
type app struct {
	scratch *survey.Project
	port    string
	// address is where it listens, on loopback.
	address string
	starts  int
	log     appLog

	cancel context.CancelFunc
	// ended is closed once its processes are gone, and err then says why.
	ended chan struct{}
	err   error
}

// appLog keeps what the app has printed since it was last emptied.
type appLog struct{ tail atomic.Pointer[process.Tail] }

func (l *appLog) Write(p []byte) (int, error) { return l.tail.Load().Write(p) }
func (l *appLog) String() string              { return survey.Plain(l.tail.Load().String()) }
func (l *appLog) empty()                      { l.tail.Store(&process.Tail{Limit: 16 << 10}) }

// obstacleError is why an app cannot be looked at, as the result of each domain that wanted to.
type obstacleError struct{ survey.Result }

func (e *obstacleError) Error() string { return e.Reason }

func resultOf(err error) survey.Result {
	if obstacle, ok := errors.AsType[*obstacleError](err); ok {
		return obstacle.Result
	}
	return survey.NotSetUp(err)
}

func listenOnLoopback() (net.Listener, error) { return net.Listen("tcp4", "127.0.0.1:0") }

// start returns once the app takes connections.
func (a *app) start(ctx context.Context) error {
	if a.port == "" {
		listener, err := listenOnLoopback()
		if err != nil {
			return err
		}
		_, a.port, _ = net.SplitHostPort(listener.Addr().String())
		_ = listener.Close()
	}
	a.starts++
	a.log.empty()
	running, cancel := context.WithCancel(ctx)
	a.cancel, a.ended = cancel, make(chan struct{})
	go func() {
		defer close(a.ended)
		a.err = a.scratch.Run(running, a.scratch.Start, []string{"PORT=" + a.port, "HOST=127.0.0.1", "BROWSER=none", "PYTHONUNBUFFERED=1"}, &a.log, &a.log)
	}()
	for deadline := time.After(startDeadline); !a.listening(); {
		select {
		case <-a.ended:
			return a.whyEnded()
		case <-deadline:
			a.stop()
			return a.neverListened("did not listen within " + startDeadline.String())
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil
}

// listening tries both addresses that "localhost" can mean to the app.
func (a *app) listening() bool {
	for _, host := range []string{"127.0.0.1", "::1"} {
		if connection, err := net.DialTimeout("tcp", net.JoinHostPort(host, a.port), time.Second); err == nil {
			a.address = connection.RemoteAddr().String()
			return connection.Close() == nil && connection.LocalAddr().String() != a.address // a free port can connect to itself
		}
	}
	return false
}

func (a *app) whyEnded() error {
	if !survey.SaidNo(a.err) {
		how := "ended"
		if a.err != nil {
			how += " (" + a.err.Error() + ")"
		}
		return a.neverListened(how + " before it listened")
	}
	output := a.log.String()
	crash := runtime.Finding{Severity: runtime.High, Type: "start", Message: fmt.Sprintf("The app crashes as it starts: %s\n%s", survey.Complaint(output), survey.LastLines(output))}
	crash.Path, crash.Line = a.scratch.Blame(".", output)
	return &obstacleError{survey.Result{
		Status: survey.NotChecked, Reason: "The app did not start.", Remedy: "Make `" + survey.Display(a.scratch.Start) + "` work in a fresh checkout.",
		Findings: []runtime.Finding{crash},
	}}
}

func (a *app) neverListened(what string) error {
	return &obstacleError{survey.Result{
		Status: survey.NotChecked,
		Reason: fmt.Sprintf("`%s` %s on $PORT.\n%s", survey.Display(a.scratch.Start), what, survey.LastLines(a.log.String())),
		Remedy: "The start command must stay in the foreground, and serve HTTP on loopback at the port in $PORT.",
	}}
}

// died waits a moment, since a connection closes before its process is gone.
func (a *app) died() bool {
	select {
	case <-a.ended:
		return true
	case <-time.After(300 * time.Millisecond):
		return !a.listening()
	}
}

func (a *app) restart(ctx context.Context) error {
	if a.stop(); a.starts == mostStarts {
		return errors.New("the app was started " + strconv.Itoa(mostStarts) + " times, and kept crashing")
	}
	return a.start(ctx)
}

func (a *app) stop() {
	if a.cancel != nil {
		a.cancel()
		<-a.ended
	}
}
