// Package processtest lets a test see whether a process has ended.
package processtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// Running reports whether a process can still do anything. One that is ending has
// given up its memory, though it is listed as running, and then as a zombie.
func Running(t *testing.T, pid int) bool {
	t.Helper()
	if runtime.GOOS == "linux" { // where ps may not be installed
		memory, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		return err == nil && !strings.HasPrefix(string(memory), "0 ")
	}
	size, err := exec.CommandContext(t.Context(), "ps", "-o", "vsz=", "-p", strconv.Itoa(pid)).Output()
	if errors.Is(err, exec.ErrNotFound) {
		t.Fatal(err)
	}
	return strings.ContainsAny(string(size), "123456789")
}
