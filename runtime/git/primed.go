package git

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

// SavedRefs lists, by name, the refs of a run's work that is not on its branch.
func (r *Repo) SavedRefs(ctx context.Context, runID string) ([]string, error) {
	saved, err := r.Refs(ctx, RunRefs(runID)+"saved/")
	return slices.Sorted(maps.Keys(saved)), err
}

// ChangedSince is Changed from each of several trees to one, with one process.
func (r *Repo) ChangedSince(ctx context.Context, trees []string, now string) (map[string][]string, error) {
	return changedSince(trees, now, func(pairs io.Reader) (string, error) { return r.comparePairs(ctx, pairs) })
}

func (r *Repo) comparePairs(ctx context.Context, pairs io.Reader) (string, error) {
	call := r.DiffTree("--stdin", "--name-only", "--no-renames", "-z")
	call.Stdin = pairs
	return r.Output(ctx, call)
}

func changedSince(trees []string, now string, compare func(pairs io.Reader) (string, error)) (map[string][]string, error) {
	header := func(tree string) string { return tree + " " + now + "\n" }
	var pairs strings.Builder
	for _, tree := range trees {
		pairs.WriteString(header(tree))
	}
	out, err := compare(strings.NewReader(pairs.String()))
	changes := map[string][]string{}
	for _, tree := range slices.Backward(trees) { // git repeats each pair in front of its paths
		var paths string
		out, paths, _ = strings.Cut(out, header(tree))
		changes[tree] = Fields(paths)
	}
	return changes, err
}

// Primed has SavedRefs and ChangedSince for one use, from processes that were started
// beforehand. Git takes longer to start than to answer, and can do that during a replay.
type Primed struct {
	saved    func() ([]string, error)
	pairs    *io.PipeWriter
	compared func() (string, error)
}

// Prime starts the processes for a run. The caller closes the result.
func (r *Repo) Prime(ctx context.Context, runID string) *Primed {
	input, pairs := io.Pipe()
	return &Primed{
		saved: meanwhile(func() ([]string, error) { return r.SavedRefs(ctx, runID) }),
		pairs: pairs,
		compared: meanwhile(func() (string, error) {
			defer input.Close() //nolint:errcheck // it cannot fail
			return r.comparePairs(ctx, input)
		}),
	}
}

// meanwhile starts work, and returns a function that waits for its result.
func meanwhile[T any](work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	go result() //nolint:errcheck // whoever waits gets it
	return result
}

// SavedRefs are those of the run that it was primed for.
func (p *Primed) SavedRefs(context.Context, string) ([]string, error) { return p.saved() }

// ChangedSince is Repo.ChangedSince.
func (p *Primed) ChangedSince(_ context.Context, trees []string, now string) (map[string][]string, error) {
	return changedSince(trees, now, func(pairs io.Reader) (string, error) {
		_, _ = io.Copy(p.pairs, pairs) // this fails only if git has, which says why
		p.Close()
		return p.compared()
	})
}

// Close waits for the processes to end.
func (p *Primed) Close() {
	_ = p.pairs.Close()
	_, _ = p.compared()
	_, _ = p.saved()
}
