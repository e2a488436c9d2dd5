package dispatch

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Patience is how long a driver waits for a session that does nothing.
const Patience = 30 * time.Minute

// Session is what a driver knows of the session that it serves.
type Session struct {
	ID string
	// PID is that of Claude Code, or 0 if it is not known.
	PID int
	// Plugin is the folder of the installed plugin.
	Plugin   string
	Patience time.Duration
}

// Driver is the engine's side of a desk.
type Driver struct {
	desk      Desk
	session   Session
	roster    Roster
	interrupt func()
	lock      *flock.Flock
	// atWork counts the subagents that have a ticket.
	atWork atomic.Int32
}

// Attach makes this process the driver of a cleared desk, for as long as it lives. It calls
// interrupt, which must save the run and stop it, once the session has ended or asks for that.
func Attach(ctx context.Context, desk Desk, session Session, interrupt func()) (*Driver, error) {
	roster, err := ReadRoster(session.Plugin)
	if err != nil {
		return nil, err
	}
	d := &Driver{desk: desk, session: session, roster: roster, interrupt: interrupt, lock: flock.New(desk.path(driverLock))}
	waiting, cancel := context.WithTimeout(ctx, 5*time.Second) // it has only to outwait a look at the lock
	defer cancel()
	if _, err := d.lock.TryLockContext(waiting, time.Millisecond); err != nil {
		return nil, errors.Join(errors.New("another conductor serves this session"), err)
	}
	if err := desk.write(driverFile, strconv.Itoa(os.Getpid())); err != nil {
		return nil, errors.Join(err, d.lock.Close())
	}
	go func() {
		if await(ctx, func() bool { return desk.has(stopFile) || !desk.has(driverFile) || isGone(session.PID) }) {
			interrupt()
		}
	}()
	return d, nil
}

// Conducts notes the folder of the session's run.
func (d *Driver) Conducts(runDir string) {
	if d.desk.write(runFile, runDir) == nil { // without it, a command that names no run means the latest
		_ = d.desk.write(drivingFile, "")
	}
}

// SumsUp says that what is printed from here on is for the person to see.
func (d *Driver) SumsUp() {
	if output, err := os.Stat(d.desk.path(outputFile)); err == nil {
		_ = d.desk.write(summaryFile, strconv.FormatInt(output.Size(), 10)) // the orchestrator tells them too
	}
}

// Close lets go of the desk, and removes it if nobody is left to read it.
func (d *Driver) Close() error {
	if isGone(d.session.PID) && d.desk.read(driverFile) == strconv.Itoa(os.Getpid()) { // a resumed session may have laid it anew
		return errors.Join(d.desk.remove(), d.lock.Close())
	}
	return d.lock.Close()
}

func isGone(pid int) bool {
	if pid <= 0 {
		return false
	}
	found, err := os.FindProcess(pid)
	if err != nil {
		return true
	}
	defer found.Release() //nolint:errcheck // it was only looked at
	return errors.Is(found.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// awaitSession is await for what the session has to do. If that neither does it nor has
// any subagent at work for too long, the run is interrupted, which spends no retry.
func (d *Driver) awaitSession(ctx context.Context, done func() bool) bool {
	since := time.Now()
	return await(ctx, func() bool {
		if d.atWork.Load() > 0 {
			since = time.Now()
		} else if time.Since(since) > d.session.Patience {
			d.interrupt()
		}
		return done()
	})
}

// Ask returns a person's reply to what the driver has just printed, or "" if none comes.
func (d *Driver) Ask(ctx context.Context) string {
	if d.desk.write(questionFile, "") != nil {
		return ""
	}
	d.awaitSession(ctx, func() bool { return d.desk.has(replyFile) })
	reply := d.desk.read(replyFile)
	// A reply that stayed would answer the next question too.
	if errors.Join(os.Remove(d.desk.path(questionFile)), os.Remove(d.desk.path(replyFile))) != nil {
		return ""
	}
	return reply
}
