package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// Executors makes each executor of a plan once. It is safe for concurrent use.
type Executors struct {
	Kinds     map[string]runtime.ExecutorKind
	PolicyDir string

	mu    sync.Mutex
	ready map[*compiler.Executor]runtime.Executor
}

// Get fails if the executor could not make a call, and says how to mend that.
func (e *Executors) Get(ctx context.Context, planned *compiler.Executor) (runtime.Executor, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ready[planned] == nil {
		executor, err := e.Kinds[planned.Kind].New(ctx, planned.Settings, e.PolicyDir)
		if err != nil {
			return nil, fmt.Errorf("executor.%s (%s) cannot be used: %w%s", planned.Name, planned.Kind, err, strings.TrimRight("\n"+planned.Description, "\n"))
		}
		if e.ready == nil {
			e.ready = map[*compiler.Executor]runtime.Executor{}
		}
		e.ready[planned] = executor
	}
	return e.ready[planned], nil
}

func (e *Executors) credentials(planned *compiler.Executor) []string {
	if names := e.Kinds[planned.Kind].Credentials; names != nil {
		return names(planned.Settings)
	}
	return nil
}

// namedFiles lists what an executor's settings name that may be files, such as its
// program or its script.
func namedFiles(executor *compiler.Executor) (names []string) {
	for _, value := range cty.DeepValues(executor.Settings) {
		if value.Type() == cty.String && !value.IsNull() && strings.ContainsAny(value.AsString(), "./") {
			names = append(names, value.AsString())
		}
	}
	return names
}

// ProgramDigest identifies the files under the policy's folder that an executor
// names. They are not pinned, so each call records what it found. It is "" for none.
func ProgramDigest(executor *compiler.Executor, policyDir string) string {
	var digests []string
	for _, name := range namedFiles(executor) {
		if data, err := os.ReadFile(filepath.Join(policyDir, name)); err == nil && filepath.IsLocal(name) {
			digests = append(digests, fmt.Sprintf("%.16x", sha256.Sum256(data)))
		}
	}
	return strings.Join(digests, " ")
}
