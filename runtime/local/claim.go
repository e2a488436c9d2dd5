package local

import (
	"context"
	"errors"
	"slices"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/relay"
)

// claim is a subject that a draft for workers is to take on the remote. After is its
// latest turn, which names a run that no longer counts, or is "".
type claim struct {
	line  *relay.Line
	after string
}

// Claim is store.Claim for the draft. One for workers also goes by the claims of other
// machines, and stillCounts then has a mirror of their run to read.
func (d *Draft) Claim(ctx context.Context, subject []byte, stillCounts func(id string) bool) (earlier string, err error) {
	e := d.engine
	earlier, err = e.Store.Claim(subject, d.ID(), func(id string) bool { return e.Refresh(ctx, id) != nil || stillCounts(id) })
	if earlier != "" || err != nil || d.link == nil {
		return earlier, err
	}
	var c claim
	if c.line, err = relay.OpenClaim(d.link.remotes[""], subject); err == nil {
		err = c.line.Fetch(ctx)
	}
	if err == nil {
		err = c.line.Turns(ctx, "", func(commit string, turn *relay.Parcel) error {
			c.after, earlier = commit, turn.Holder
			return nil
		})
	}
	if d.claims = append(d.claims, c); earlier == "" || err != nil {
		return "", err
	}
	remote, err := e.RemoteRuns(ctx, d.link.mirror.Site)
	if err != nil || !slices.Contains(remote, earlier) { // it has been removed
		return "", err
	}
	if mirror, _ := e.Store.Mirror(earlier); mirror != nil { // Fetch reports any error
		err = e.Refresh(ctx, earlier)
	} else {
		err = e.Fetch(ctx, earlier, d.link.mirror.Site)
	}
	if err != nil || !stillCounts(earlier) {
		return "", err
	}
	return earlier, nil
}

// takeClaims comes once the run is on the remote, so that no claim names a run which is not.
func (d *Draft) takeClaims(ctx context.Context) error {
	for _, c := range d.claims {
		_, err := c.line.Append(ctx, c.after, &relay.Parcel{Holder: d.ID()}, nil)
		if errors.Is(err, git.ErrDiverged) {
			err = errors.New("another machine has just started a run of the same issue or plan; find it with: conductor runs --fetch")
		}
		if err != nil {
			return errors.Join(err, d.link.Remove(ctx))
		}
	}
	return nil
}
