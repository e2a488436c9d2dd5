package consensus

import "math/bits"

// nearLines is how far apart reviewers put one defect, as a rule.
const nearLines = 3

type place struct {
	path string
	line int
}

// faulted has, for each line, a bit for each seat that put a failing finding there.
type faulted map[place]uint64

func faultedLines(votes []*vote) faulted {
	lines := faulted{}
	for _, v := range votes {
		if v.Fails() && v.path != "" && v.Line > 0 {
			lines[place{v.path, v.Line}] |= 1 << v.seat
		}
	}
	return lines
}

func (f faulted) seatsNear(v *vote) int {
	var seats uint64
	for offset := -nearLines; offset <= nearLines && v.Line > 0; offset++ {
		seats |= f[place{v.path, v.Line + offset}]
	}
	return bits.OnesCount64(seats)
}
