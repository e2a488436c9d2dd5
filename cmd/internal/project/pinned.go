package project

import (
	"slices"
	"sync"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

// plansKept bounds the memory of a process that reads the runs of many policies.
const plansKept = 64

// Compiler compiles pinned sources, and remembers the latest plans: many runs share
// one. Several goroutines may use it.
type Compiler struct {
	mutex sync.Mutex
	// recent has the latest last.
	recent []compilation
}

type compilation struct {
	sources *lang.Sources
	plan    func() (*compiler.Plan, error)
}

// Remember spares compiling the sources of this plan again.
func (c *Compiler) Remember(plan *compiler.Plan) {
	c.find(compilation{plan.Sources, func() (*compiler.Plan, error) { return plan, nil }})
}

// Compile implements machine.Compile.
func (c *Compiler) Compile(sources *lang.Sources) (*compiler.Plan, error) {
	return c.find(compilation{sources, sync.OnceValues(func() (*compiler.Plan, error) {
		policy, diags := sources.Reload()
		plan, diags := compiler.Compile(policy, diags, stdlib.Catalog())
		if diags.HasErrors() {
			return nil, diags
		}
		return plan, nil
	})}).plan()
}

// find returns the compilation that has the same sources, or else adds this one.
func (c *Compiler) find(wanted compilation) compilation {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, known := range slices.Backward(c.recent) {
		if len(Differences(known.sources, wanted.sources)) == 0 {
			return known
		}
	}
	if len(c.recent) == plansKept {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	c.recent = append(c.recent, wanted)
	return wanted
}
