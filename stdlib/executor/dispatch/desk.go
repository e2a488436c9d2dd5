// Package dispatch has a Claude Code session do a run's calls, as subagents.
//
// An ordinary conductor command, the driver, runs in the background, and offers each
// call of a claude executor as a ticket. The session's hooks tie a ticket to the subagent
// that is started for it: they give that the real prompt, keep it in its worktree, and
// record its last words. So the orchestrating model carries nothing but a ticket's name.
//
// These processes meet at a desk, a folder that confined programs cannot write to.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// The files of a desk.
const (
	// driverLock is held for as long as the driver lives, and driverFile has its process id.
	driverLock = "driver.lock"
	driverFile = "driver"
	// outputFile has what the driver prints, and shownFile how much of that the session has seen.
	outputFile = "output"
	shownFile  = "shown"
	// summaryFile says where in the output the run's summary starts, until the person has been shown that.
	summaryFile = "summary"
	// stopFile tells the driver to save its run and end.
	stopFile = "stop"
	// questionFile is there while the driver waits for a person's replyFile.
	questionFile = "question"
	replyFile    = "reply"
	launchLock   = "launch.lock"
	// runFile has the folder of the run that the session conducts, or last did. With
	// drivingFile, it is this driver's.
	runFile     = "run"
	drivingFile = "driving"
)

const (
	desksFolder = "sessions"
	// beat is how often a process looks at what it waits for.
	beat = 25 * time.Millisecond
	// stopTime is how long a driver gets to save its run.
	stopTime = 45 * time.Second
	// keepTime outlasts a session that is left open, whose commands go by its desk's run.
	keepTime = 30 * 24 * time.Hour
)

// Desk is where one session and its driver meet. Its folder exists only once a
// command has been started there.
type Desk struct{ folder }

// DeskOf returns a session's desk under conductor's home.
func DeskOf(home, session string) (Desk, error) {
	if session == "" {
		return Desk{}, errors.New("this works only inside Claude Code, with the conductor plugin; in a terminal, use conductor apply")
	} else if !filepath.IsLocal(session) || session != filepath.Base(session) || session == "." {
		return Desk{}, fmt.Errorf("%q is not the id of a session", session)
	}
	return Desk{folder(filepath.Join(home, desksFolder, session))}, nil
}

func desksIn(parent string) (desks []Desk) {
	entries, _ := os.ReadDir(parent) // then there are none
	for _, entry := range entries {
		desks = append(desks, Desk{folder(filepath.Join(parent, entry.Name()))})
	}
	return desks
}

// DrivenBy returns the session whose driver is the given process, or "".
func DrivenBy(home string, pid int) string {
	for _, desk := range desksIn(filepath.Join(home, desksFolder)) {
		if desk.read(driverFile) == strconv.Itoa(pid) && desk.Driven() {
			return filepath.Base(string(desk.folder))
		}
	}
	return ""
}

// Driven reports whether the desk's driver is alive.
func (d Desk) Driven() bool {
	probe := flock.New(d.path(driverLock), flock.SetFlag(os.O_RDONLY))
	defer probe.Close() //nolint:errcheck // closing releases the lock whatever it returns
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Asking reports whether the driver waits for a person's reply.
func (d Desk) Asking() bool { return d.has(questionFile) && !d.has(replyFile) && d.Driven() }

// Reply answers the driver's question. The text must be a person's own.
func (d Desk) Reply(text string) error { return d.write(replyFile, text) }

// Run returns the id of the run that the session conducts or last did, or "".
func (d Desk) Run() string {
	if dir := d.read(runFile); dir != "" && folder(dir).has(".") {
		return filepath.Base(dir)
	}
	return ""
}

// Conducting is Run, but "" unless a driver is at work on that now.
func (d Desk) Conducting() string {
	if d.has(drivingFile) && d.Driven() {
		return d.Run()
	}
	return ""
}

// Stop returns once the driver, if there is one, has saved its run and ended.
func (d Desk) Stop(ctx context.Context) error {
	if !d.Driven() {
		return nil
	}
	if err := d.write(stopFile, ""); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTime)
	defer cancel()
	if !await(ctx, func() bool { return !d.Driven() }) {
		return fmt.Errorf("conductor, in process %s, is still saving its run; try again in a moment", d.read(driverFile))
	}
	return nil
}

// Clear makes the desk ready for a driver, and returns the file for that one's output.
// It also removes the desks that killed sessions have left.
func (d Desk) Clear() (output string, err error) {
	if d.Driven() {
		return "", errors.New("this session is conducting a run already; " + Command + " resume goes on with it, and " + Command + " cancel ends it")
	}
	for _, other := range desksIn(filepath.Dir(string(d.folder))) {
		if info, err := os.Stat(string(other.folder)); err == nil && time.Since(info.ModTime()) > keepTime && !other.Driven() {
			_ = other.remove() // the next session tries again
		}
	}
	run := d.read(runFile)
	if err = errors.Join(d.remove(), os.MkdirAll(string(d.folder), 0o700)); err == nil {
		err = d.write(runFile, run)
	}
	return d.path(outputFile), err
}

func (d Desk) remove() error { return os.RemoveAll(string(d.folder)) }
