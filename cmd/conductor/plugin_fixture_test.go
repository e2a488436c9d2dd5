//go:build unix

package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// marketplace is this repository.
func marketplace(tb testing.TB) string {
	tb.Helper()
	top, err := filepath.Abs("../..")
	must(tb, err)
	return top
}

func committedPlugin(tb testing.TB) string {
	tb.Helper()
	return marketplace(tb) + "/.claude-plugin/conductor"
}

// obedient plays an orchestrator that knows nothing but what conductor last told it.
func obedient(c claudetest.Conversation) claudetest.Move {
	_, advice, advised := strings.Cut(c.Latest, "TO DO:")
	if launches := launchesIn(advice); len(launches) > 0 {
		launches[0].Beside = launches[1:]
		return launches[0]
	} else if command := regexp.MustCompile(`(?:Run|Run again|Then run): (.*)`).FindStringSubmatch(advice); command != nil {
		return claudetest.Bash(command[1])
	} else if advised || strings.Contains(c.Latest, "nothing has been started") {
		return claudetest.Text("Over to you.")
	}
	return claudetest.Bash("conductor dispatch next")
}

func launchesIn(advice string) (calls []claudetest.Move) {
	for _, input := range regexp.MustCompile(`(?m)^  (\{"subagent_type".*\})$`).FindAllStringSubmatch(advice, -1) {
		calls = append(calls, claudetest.Tool("Agent", json.RawMessage(input[1])))
	}
	return calls
}

func worktreeOf(c claudetest.Conversation) string {
	_, rest, _ := strings.Cut(c.Prompt, "Your working tree is ")
	dir, _, _ := strings.Cut(rest, ". Wherever")
	return dir
}

// cast plays a session's model and its agents, whether those are subagents or have a CLI of their own.
func cast(orchestrator, agents claudetest.Script) claudetest.Script {
	return func(c claudetest.Conversation) claudetest.Move {
		if c.Schema == nil && !c.Subagent {
			return orchestrator(c)
		}
		move := agents(c)
		if ends := move.Action == modeltest.Answers || move.Action == modeltest.Says; ends && slices.Contains(c.Tools, "SubagentHandback") {
			return claudetest.Tool("SubagentHandback", map[string]string{"message": move.Text})
		} else if c.Subagent && move.Action == modeltest.Answers {
			return claudetest.Text(move.Text)
		} else if c.Subagent && move.Action == modeltest.Writes && !filepath.IsAbs(move.Name) {
			move.Name = filepath.Join(worktreeOf(c), move.Name)
		}
		return move
	}
}

// chat is a session of the real Claude Code, with its default permissions, that a user types in.
type chat struct {
	*user
	cmd   *exec.Cmd
	stdin io.WriteCloser
	ended chan struct{}

	mu     sync.Mutex
	stream strings.Builder
	// seen is how much of the stream came before the user last typed.
	seen int
}

// inBackground lets subagents run as they do by default.
func (u *user) inBackground() {
	u.env = slices.DeleteFunc(u.env, func(entry string) bool { return strings.HasPrefix(entry, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=") })
}

// openChat loads the committed plugin, unless arguments say otherwise.
func (u *user) openChat(arguments ...string) *chat {
	u.Helper()
	if arguments == nil {
		arguments = []string{"--plugin-dir", committedPlugin(u)}
	}
	c := &chat{user: u, ended: make(chan struct{})}
	c.cmd = u.command(claudetest.CLI(u), append([]string{"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"}, arguments...)...)
	owner := "chat-" + rand.Text()
	c.cmd.Env = append(slices.Clone(u.env), "CONDUCTOR_OWNER="+owner+"/")
	stdout, err := c.cmd.StdoutPipe()
	must(u, err)
	c.stdin, err = c.cmd.StdinPipe()
	must(u, err)
	must(u, c.cmd.Start())
	go func() {
		defer close(c.ended)
		for lines := bufio.NewReader(stdout); ; {
			line, err := lines.ReadString('\n')
			c.mu.Lock()
			c.stream.WriteString(line)
			c.mu.Unlock()
			if err != nil {
				_ = c.cmd.Wait() // it may have been killed
				return
			}
		}
	}()
	u.Cleanup(func() {
		c.kill()
		c.until("the driver ends", func() bool { return !strings.Contains(u.try("conductor", "runs", "--json").stdout, `"running"`) })
		must(u, process.Sweep(owner)) // a hook that is left could write to the folders that go next
	})
	return c
}

func (c *chat) kill() {
	_ = c.cmd.Process.Kill() // it may have ended
	<-c.ended
}

// quit ends the session as a user would.
func (c *chat) quit() {
	c.Helper()
	must(c, c.stdin.Close())
	select {
	case <-c.ended:
	case <-time.After(patience):
		c.Fatal("the session did not end")
	}
}

func (c *chat) send(text string) {
	c.Helper()
	c.mu.Lock()
	c.seen = c.stream.Len()
	c.mu.Unlock()
	_, err := fmt.Fprintf(c.stdin, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", modeltest.JSON(text))
	must(c, err)
}

// news is the stream since the user last typed, as JSON.
func (c *chat) news() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stream.String()[c.seen:]
}

func (c *chat) until(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(8 * patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			news := c.news()
			c.Fatalf("waited in vain until %s; the session's stream ends:\n%s", what, news[max(0, len(news)-6000):])
		}
	}
}

// say types a line, and returns the news once a turn has ended after they held the cue.
func (c *chat) say(text, cue string) string {
	c.Helper()
	c.send(text)
	c.until("a turn ends after "+cue, func() bool {
		_, after, found := strings.Cut(c.news(), cue)
		return found && strings.Contains(after, `"type":"result"`)
	})
	return c.news()
}

// The cues that a command has come to its end, or to a question.
const (
	stopped = "conductor has stopped"
	asking  = "only the user can answer"
)

func (u *user) statusIs(want machine.Status) *report.Status {
	u.Helper()
	status := u.status()
	if status.Status != want {
		u.Fatalf("the run is %s, want %s\n%s", status.Status, want, u.conductor(0, "logs").stdout)
	}
	return status
}

// callsIn counts the agents that were started as subagents, and in a CLI of their own.
func callsIn(server *claudetest.Server) (subagents, clis int) {
	for _, request := range server.Requests() {
		if request.Turn == 0 && request.Subagent {
			subagents++
		} else if request.Turn == 0 && request.Schema != nil {
			clis++
		}
	}
	return subagents, clis
}
