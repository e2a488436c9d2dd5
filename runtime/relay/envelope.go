package relay

import (
	"context"
	"errors"
	"fmt"
)

// largestInline is the most that an envelope holds itself.
const largestInline = 1 << 10

// Envelope is a parcel as it passes through a workflow's history: whole if it is small,
// and otherwise by name. It opens only under the name that it was sent with.
type Envelope struct {
	Name   string
	Sealed []byte `json:",omitempty"`
}

// Posted reports whether the parcel is on the remote, if it is anywhere.
func (e Envelope) Posted() bool { return e.Sealed == nil }

func (e Envelope) ref() string { return "parcels/" + e.Name }

// Send posts a parcel that has commits or is large, and any that mustPost. No later
// parcel can take the name of one that is posted.
func (l *Line) Send(ctx context.Context, name string, parcel *Parcel, mustPost bool) (Envelope, error) {
	envelope := Envelope{Name: name}
	sealed, err := l.close(parcel, envelope.ref())
	if err != nil {
		return envelope, err
	} else if !mustPost && len(parcel.Packs) == 0 && len(sealed) <= largestInline {
		return Envelope{name, sealed}, nil
	}
	commit, err := l.remote.Repo.Load(ctx, "", sealed)
	if err != nil {
		return envelope, err
	}
	return envelope, l.remote.PushRef(ctx, commit, l.there+envelope.ref())
}

// Receive returns the parcel of each envelope, or nil for one that was never posted.
func (l *Line) Receive(ctx context.Context, envelopes ...Envelope) (parcels []*Parcel, err error) {
	parcels = make([]*Parcel, len(envelopes))
	var refs []string
	var posted []int
	for i, envelope := range envelopes {
		if envelope.Posted() {
			refs, posted = append(refs, l.here+envelope.ref()), append(posted, i)
		} else if parcels[i], err = l.open(envelope.Sealed, envelope.ref()); err != nil {
			return nil, err
		}
	}
	return parcels, l.remote.Repo.Unload(ctx, refs, func(i int, sealed []byte) (err error) {
		if sealed != nil {
			parcels[posted[i]], err = l.open(sealed, envelopes[posted[i]].ref())
		}
		return err
	})
}

// Collect fetches a parcel that is known to be posted.
func (l *Line) Collect(ctx context.Context, envelope Envelope) (*Parcel, error) {
	if err := l.Fetch(ctx); err != nil {
		return nil, err
	}
	parcels, err := l.Receive(ctx, envelope)
	if err != nil {
		return nil, err
	} else if parcels[0] == nil {
		return nil, fmt.Errorf("%s lacks %s", l.remote.Name, l.there+envelope.ref())
	}
	return parcels[0], nil
}

// Drop removes posted envelopes that no turn will take in. Any that stay do no harm.
func (l *Line) Drop(ctx context.Context, envelopes ...Envelope) {
	_ = errors.Join(l.remote.Drop(ctx, l.refsOf(envelopes)), l.Forget(ctx))
}

func (l *Line) refsOf(envelopes []Envelope) (refs []string) {
	for _, envelope := range envelopes {
		if envelope.Posted() {
			refs = append(refs, l.there+envelope.ref())
		}
	}
	return refs
}
