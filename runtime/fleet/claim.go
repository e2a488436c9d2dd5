package fleet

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

// Claim also goes by the claims of other machines, and stillCounts then has a mirror of
// their run to refresh and read.
func (d *Draft) Claim(ctx context.Context, subject []byte, stillCounts func(id string) bool) (earlier string, err error) {
	c := d.link.client
	earlier, err = d.Draft.Claim(ctx, subject, stillCounts)
	if earlier != "" || err != nil {
		return earlier, err
	}
	var next claim
	if next.line, err = relay.OpenClaim(d.link.remotes[""], subject); err == nil {
		err = next.line.Fetch(ctx)
	}
	if err == nil {
		err = next.line.Turns(ctx, "", func(commit string, turn *relay.Parcel) error {
			next.after, earlier = commit, turn.Holder
			return nil
		})
	}
	if d.claims = append(d.claims, next); earlier == "" || err != nil {
		return "", err
	}
	remote, err := c.RemoteRuns(ctx, d.link.mirror.Site)
	if err != nil || !slices.Contains(remote, earlier) { // it has been removed
		return "", err
	}
	if mirror, _ := c.Store.Mirror(earlier); mirror == nil { // Fetch reports any error
		err = c.Fetch(ctx, earlier, d.link.mirror.Site)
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
