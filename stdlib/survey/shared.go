package survey

import (
	"slices"
	"sync"
)

// shared holds what the domains of one project have in common.
type shared struct {
	mu       sync.Mutex
	values   map[string]any
	cleanups []func()
}

// Shared works a value out once for all the domains that ask for it by this key.
// The others wait meanwhile. A key goes with one type.
func Shared[T any](p *Project, key string, work func() (T, error)) (T, error) {
	p.shared.mu.Lock()
	once, known := p.shared.values[key].(func() (T, error))
	if !known {
		if once = sync.OnceValues(work); p.shared.values == nil {
			p.shared.values = map[string]any{}
		}
		p.shared.values[key] = once
	}
	p.shared.mu.Unlock()
	return once()
}

// OnClose leaves work for Close, which does the latest first.
func (p *Project) OnClose(cleanup func()) {
	p.shared.mu.Lock()
	defer p.shared.mu.Unlock()
	p.shared.cleanups = append(p.shared.cleanups, cleanup)
}

// Close ends what domains left running, and removes the scratch folder.
func (p *Project) Close() {
	p.shared.mu.Lock()
	cleanups := p.shared.cleanups
	p.shared.cleanups = nil
	p.shared.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}
