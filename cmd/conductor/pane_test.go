//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pane is a shell in a tmux server of its own, which says what a person would see.
type pane struct {
	*user
	socket string
}

func (u *user) inPane(columns, rows int) *pane {
	u.Helper()
	require(u, "tmux")
	dir, err := os.MkdirTemp("", "pane") // a socket's path must be short
	must(u, err)
	p := &pane{user: u, socket: dir + "/tmux"}
	u.env = append(u.env, "LC_ALL=C.UTF-8", "SHELL=/bin/sh")
	u.Cleanup(func() {
		u.try("tmux", "-S", p.socket, "kill-server")
		must(u, os.RemoveAll(dir))
	})
	p.tmux("-f", os.DevNull, "start-server", ";", "set", "-g", "status", "off", ";",
		"new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "env", "PS1=$ ", "sh")
	p.await("$")
	return p
}

func (p *pane) tmux(args ...string) string {
	p.Helper()
	return p.expect(0, "tmux", append([]string{"-u", "-S", p.socket}, args...)...).stdout
}

// enter types a line.
func (p *pane) enter(line string) {
	p.Helper()
	p.tmux("send-keys", "-l", line+"\r")
}

func (p *pane) resize(columns, rows int) {
	p.Helper()
	p.tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

func (p *pane) screen() string { return p.tmux("capture-pane", "-p") }

// history is the screen with all that has scrolled off it.
func (p *pane) history() string { return p.tmux("capture-pane", "-p", "-S", "-") }

// await waits for a screen that has all the parts.
func (p *pane) await(parts ...string) {
	p.Helper()
	p.awaitThat(fmt.Sprintf("%q", parts), func(screen string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(screen, part) })
	})
}

func (p *pane) awaitThat(what string, holds func(screen string) bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(40 * time.Millisecond) {
		if screen := p.screen(); holds(screen) {
			return
		} else if time.Now().After(deadline) {
			p.Fatalf("the screen never showed %s:\n%s", what, screen)
		}
	}
}
