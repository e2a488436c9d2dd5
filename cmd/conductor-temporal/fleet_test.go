//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.temporal.io/sdk/client"

	"github.com/conductor/conductor/cmd/internal/blackbox"
	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

const (
	sharedKey  = "a-key-that-only-these-tests-have-0123456789"
	forgeToken = "a-token-for-the-stand-in-forge"
	modelKey   = "a-made-up-key-of-a-model-0123456789"
	password   = "a-sensitive-value-of-a-variable"
	// patience is how long a test waits for what should happen at once.
	patience = 3 * time.Minute
)

// scratch is TempDir for a folder in which the children of a killed process may still be
// writing when the test ends. TempDir's own removal would then fail the test.
func scratch(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "conductor-machine-") //nolint:usetesting // see above
	must(tb, err)
	tb.Cleanup(func() { removeAll(dir) })
	resolved, err := filepath.EvalSymlinks(dir)
	must(tb, err)
	return resolved
}

func removeAll(dir string) {
	for deadline := time.Now().Add(10 * time.Second); os.RemoveAll(dir) != nil && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
}

// daemon is a process that runs until it is stopped. What it prints goes to its log.
type daemon struct {
	*exec.Cmd
	log   string
	ended chan struct{}
}

func startDaemon(cmd *exec.Cmd, log string) (*daemon, error) {
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = file, file
	if err := errors.Join(cmd.Start(), file.Close()); err != nil {
		return nil, err
	}
	// Tests that panic or time out run no clean-up. Their end closes the guard's input.
	guard := exec.Command("sh", "-c", `read ended || kill -9 "$0"`, strconv.Itoa(cmd.Process.Pid))
	release, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	d := &daemon{cmd, log, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // tests end it with signals
		_, _ = fmt.Fprintln(release)
		_ = guard.Wait()
		close(d.ended)
	}()
	return d, nil
}

func (d *daemon) stop(signal syscall.Signal) {
	_ = d.Process.Signal(signal) // it may have ended already
	<-d.ended
}

func (d *daemon) printed() string {
	text, _ := os.ReadFile(d.log) // a test's folder may be gone
	return string(text)
}

// await returns once ready says so, or with the log if the process ends first.
func (d *daemon) await(ready func() bool) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		select {
		case <-d.ended:
			return fmt.Errorf("%s has ended:\n%s", d.Path, d.printed())
		case <-time.After(50 * time.Millisecond):
			if ready() {
				return nil
			}
		}
	}
	return fmt.Errorf("%s never became ready:\n%s", d.Path, d.printed())
}

// server is a real Temporal server, which keeps its state in a file.
type server struct {
	*daemon
	dir, port string
	flags     []string
	client    client.Client
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (s *server) address() string { return "127.0.0.1:" + s.port }

// onePartition for each task queue spares the server most of its work.
var onePartition = []string{"--dynamic-config-value", "matching.numTaskqueueReadPartitions=1", "--dynamic-config-value", "matching.numTaskqueueWritePartitions=1"}

// starting keeps servers from picking the same free ports.
var starting sync.Mutex

// start tries again, since another test may take one of the ports that the server has picked.
func (s *server) start() (err error) {
	starting.Lock()
	defer starting.Unlock()
	fixed := s.port != ""
	for range 3 {
		if !fixed {
			if s.port, err = freePort(); err != nil {
				return err
			}
		}
		cmd := exec.Command("temporal", slices.Concat([]string{"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", s.port}, onePartition, s.flags)...)
		cmd.Env = []string{"HOME=" + s.dir, "GOGC=300"}
		if s.daemon, err = startDaemon(cmd, filepath.Join(s.dir, "server.log")); err != nil {
			return err
		}
		if err = s.await(s.answers); err == nil {
			return nil
		}
		s.stop(syscall.SIGKILL)
	}
	return err
}

func (s *server) answers() bool {
	if !strings.Contains(s.printed(), "Temporal Server:") { // until then, whatever has the port is another
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if s.client != nil {
		s.client.Close()
	}
	var err error
	if s.client, err = client.DialContext(ctx, client.Options{HostPort: s.address(), Logger: hclog.NewNullLogger()}); err == nil {
		_, err = s.client.DescribeTaskQueue(ctx, "any", 1)
	}
	return err == nil
}

// ownServer is for a test that stops one, or needs other settings.
func ownServer(tb testing.TB, flags ...string) *server {
	tb.Helper()
	need.Program(tb, "temporal")
	s := &server{dir: scratch(tb), flags: flags}
	must(tb, s.start())
	tb.Cleanup(func() {
		s.client.Close()
		s.stop(syscall.SIGKILL)
	})
	return s
}

// fleet is a server, the remotes of some repositories, and workers that serve them.
type fleet struct {
	*server
	root    string
	repos   []string
	forge   *forgetest.Server
	hosted  *forgetest.Project
	workers []*daemon
	// route has variables that lead the next workers to the server another way.
	route []string
}

// remotesScript publishes a project, app, that has only a policy, and the examples that it is given.
// Pushes to them wait for each other, however slow the disk is.
const remotesScript = `
mkdir -p remotes out seed/app && echo "$1" >seed/app/conductor.hcl && shift
for example; do cp -R "$example" seed || exit; done
for name in $(ls seed); do
	git init -q --bare -b main remotes/$name
	printf '[core]\npackedRefsTimeout = 60000\nfilesRefLockTimeout = 60000\n[receive]\nautogc = false\n' >>remotes/$name/config
	(cd seed/$name && git init -q -b main && git add -A && git commit -q --allow-empty -m Start && git push -q ../../remotes/$name main) || exit
done`

func newFleet(root string, s *server, examples ...string) (*fleet, error) {
	f := &fleet{server: s, root: root, repos: []string{"app"}, forge: forgetest.Start("github", forgeToken)}
	args := []string{cast + steps(`step "idle" { run = "true" }`)}
	folder, err := filepath.Abs("../../examples")
	for _, example := range examples {
		f.repos, args = append(f.repos, filepath.Base(example)), append(args, filepath.Join(folder, example))
	}
	if err == nil {
		err = f.sh(root, remotesScript, args...)
	}
	f.hosted = f.forge.AddProject("acme/app", root+"/remotes/app")
	return f, err
}

// env is that of a machine whose home is the folder.
func (f *fleet) env(home string) []string {
	return append(blackbox.Env(home),
		"OUT="+f.root+"/out", "TEMPORAL_ADDRESS="+f.address(), "CONDUCTOR_TEMPORAL_KEY="+sharedKey,
		"GIT_AUTHOR_NAME=Tester", "GIT_AUTHOR_EMAIL=tester@example.com", "GIT_COMMITTER_NAME=Tester", "GIT_COMMITTER_EMAIL=tester@example.com",
	)
}

func (f *fleet) sh(dir, script string, args ...string) error {
	cmd := exec.Command("sh", slices.Concat([]string{"-c", script, "sh"}, args)...)
	cmd.Dir, cmd.Env = dir, f.env(dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return nil
}

// clone gives a machine, in its home, each of the repositories that it lacks.
func (f *fleet) clone(home string, names ...string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return f.sh(home, `root=$1; shift; for name; do test -d $name || git clone -q --no-local "$root/remotes/$name" || exit; done`, append([]string{f.root}, names...)...)
}

// keys are what only workers, and those who drive a run themselves, have.
var keys = []string{"GH_TOKEN=" + forgeToken, "ANTHROPIC_API_KEY=" + modelKey, "CONDUCTOR_VAR_password=" + password}

// startWorker starts the named one in a home of its own, where it finds what it left before.
func (f *fleet) startWorker(name string, args ...string) (*daemon, error) {
	home := filepath.Join(f.root, name)
	if err := f.clone(home, f.repos...); err != nil {
		return nil, err
	}
	cmd := exec.Command("conductor", append([]string{"worker"}, args...)...)
	cmd.Dir, cmd.Env = home, slices.Concat(f.env(home), keys, f.route, []string{"WORKER=" + name})
	worker, err := startDaemon(cmd, home+"/worker.log")
	if err != nil {
		return nil, err
	}
	f.workers = append(f.workers, worker)
	return worker, worker.await(func() bool { return strings.Contains(worker.printed(), "Serving") })
}

func (f *fleet) close() {
	for _, worker := range f.workers {
		worker.stop(syscall.SIGKILL)
	}
	f.forge.Close()
}

// warnings returns what the workers have complained of, which tells why a test has failed.
func (f *fleet) warnings() (all string) {
	select {
	case <-f.ended:
		log := f.printed()
		all = fmt.Sprintf("The server has ended, with %s:\n%s\n", f.ProcessState, log[max(0, len(log)-2000):])
	default:
	}
	for _, worker := range f.workers {
		all += strings.Join(regexp.MustCompile(`(?m)^.*\[(WARN|ERROR)\].*\n(.*\|.*\n)*`).FindAllString(worker.printed(), 20), "")
	}
	return all
}

// ownFleet has no workers yet. Its remotes are its own, so no others take its work.
func ownFleet(tb testing.TB, s *server) *fleet {
	tb.Helper()
	root := scratch(tb)
	f, err := newFleet(root, s)
	tb.Cleanup(func() {
		if f.close(); tb.Failed() || testing.Verbose() {
			tb.Log(f.warnings())
		}
	})
	must(tb, err)
	return f
}

func (f *fleet) worker(tb testing.TB, name string, args ...string) *daemon {
	tb.Helper()
	worker, err := f.startWorker(name, append([]string{"app", "--executor", "default"}, args...)...)
	must(tb, err)
	return worker
}

// shared is the one fleet of the tests that stop nothing. Its server asks for a new
// workflow early, so that most of their runs go through that too.
var shared sharedFleet

type sharedFleet struct {
	once  sync.Once
	fleet *fleet
	err   error
	undo  []func()
}

func (s *sharedFleet) get(tb testing.TB) *fleet {
	tb.Helper()
	need.Program(tb, "temporal")
	s.once.Do(func() { s.err = s.open() })
	must(tb, s.err)
	return s.fleet
}

func (s *sharedFleet) open() error {
	root, err := os.MkdirTemp("", "conductor-fleet-")
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { removeAll(root) })
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	own := &server{dir: root, flags: []string{"--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=120"}}
	if err := own.start(); err != nil {
		return err
	}
	s.fleet, err = newFleet(root, own, "wordcount", "shop/api", "shop/client", "shop/policy")
	s.undo = append(s.undo, func() { own.stop(syscall.SIGKILL) }, s.fleet.close)
	for name, executors := range map[string]string{"one": "default", "two": "default,second"} {
		if err == nil {
			_, err = s.fleet.startWorker(name, "app", "wordcount", "policy", "--executor", executors, "--slots", "8")
		}
	}
	return err
}

func (s *sharedFleet) close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}
