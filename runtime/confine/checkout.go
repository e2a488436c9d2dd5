package confine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// checkoutFiles is the index and the files of one checkout, in a form that is quick to
// take and to compare.
type checkoutFiles struct {
	dir string
	// listing is what git printed, and stamps has one for each of its records.
	listing string
	stamps  []stamp
}

// stamp differs once a file has been written. All folders have the same one, and the
// zero value stands for a missing file.
type stamp struct {
	mode, inode   uint64
	size, changed int64
}

// listCheckout returns the files of a checkout, and those of each submodule in it.
func listCheckout(ctx context.Context, dir string) ([]checkoutFiles, error) {
	listing, err := gitCall{dir: dir}.output(ctx, "ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard")
	var inner []checkoutFiles
	names := make([]string, 0, strings.Count(listing, "\x00"))
	for name, entry := range listed(listing) {
		names = append(names, name)
		if isSubmodule := strings.Contains(entry, " 160000 "); isSubmodule && exists(filepath.Join(dir, name, ".git")) {
			found, listErr := listCheckout(ctx, filepath.Join(dir, name))
			inner, err = append(inner, found...), errors.Join(err, listErr)
		}
	}
	stamps, stampErr := stampAll(dir, names)
	return append([]checkoutFiles{{dir, listing, stamps}}, inner...), errors.Join(err, stampErr)
}

// listed yields each file of a listing with its entry in the index, which is "" if it is untracked.
func listed(listing string) func(yield func(name, entry string) bool) {
	return func(yield func(name, entry string) bool) {
		for record := range strings.SplitSeq(listing, "\x00") {
			name, untracked := strings.CutPrefix(record, "? ")
			var entry string
			if !untracked {
				entry, name, _ = strings.Cut(record, "\t")
			}
			if name != "" && !yield(name, entry) {
				return
			}
		}
	}
}

func (c checkoutFiles) equal(other checkoutFiles) bool {
	return c.dir == other.dir && c.listing == other.listing && slices.Equal(c.stamps, other.stamps)
}

func (c checkoutFiles) addTo(states map[subject]string) {
	stamps := c.stamps
	for name, entry := range listed(c.listing) {
		path := filepath.Join(c.dir, name)
		if entry != "" {
			states[subject{path, "an entry of the checkout's index"}] += entry // a conflict has several
		}
		if stamps[0] != (stamp{}) {
			states[subject{path, "a file in the checkout"}] = fmt.Sprint(stamps[0])
		}
		stamps = stamps[1:]
	}
}
