package source

import "sort"

// InProse reports whether an offset lies in a comment or in a string of several lines.
func (f *File) InProse(offset int) bool {
	for _, spans := range [][]span{f.comments, f.blocks} {
		if at := sort.Search(len(spans), func(i int) bool { return spans[i].end > offset }); at < len(spans) && spans[at].start <= offset {
			return true
		}
	}
	return false
}
