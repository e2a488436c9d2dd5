package temporal

import (
	"context"
	"errors"
	"sync"

	"go.temporal.io/sdk/worker"
)

// slots bounds a worker's jobs across all its task queues. A poll claims none, or an
// empty queue would keep a slot from a full one. So a job can arrive to find all taken,
// and is then handed back.
type slots struct {
	mu          sync.Mutex
	limit, used int
	// freed is closed at the next release.
	freed chan struct{}
}

func newSlots(limit int) *slots { return &slots{limit: limit, freed: make(chan struct{})} }

func (s *slots) take() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used == s.limit {
		return false
	}
	s.used++
	return true
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.freed)
	s.used, s.freed = s.used-1, make(chan struct{})
}

func (s *slots) awaitFree(ctx context.Context) error {
	for {
		s.mu.Lock()
		full, freed := s.used == s.limit, s.freed
		s.mu.Unlock()
		if !full {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tuner is for one queue, which is then polled only while a slot is free.
func (s *slots) tuner() (worker.WorkerTuner, error) {
	own, ownErr := worker.NewFixedSizeSlotSupplier(s.limit)
	others, err := worker.NewFixedSizeSlotSupplier(turnsAtOnce)
	if err = errors.Join(ownErr, err); err != nil {
		return nil, err
	}
	return worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: supplier{own, s},
		WorkflowSlotSupplier: others, LocalActivitySlotSupplier: others, NexusSlotSupplier: others, SessionActivitySlotSupplier: others,
	})
}

type supplier struct {
	worker.SlotSupplier
	shared *slots
}

func (s supplier) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	if err := s.shared.awaitFree(ctx); err != nil {
		return nil, err
	}
	return s.SlotSupplier.ReserveSlot(ctx, info)
}
