package words

import "slices"

// nearStems returns, in order, the stems of the text that are at most one typo from stem.
func (t *Text) nearStems(stem string) (near []string) {
	for other := range t.starts {
		if withinOneTypo(stem, other) {
			near = append(near, other)
		}
	}
	slices.Sort(near)
	return near
}

// withinOneTypo allows one letter more, less or wrong, or two swapped, after the first.
func withinOneTypo(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a) > len(b)+1 || b == "" || a[0] != b[0] {
		return false
	}
	for b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) > len(b) {
		return a[1:] == b
	}
	return a == "" || a[1:] == b[1:] || a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
}
