package consensus_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/consensus"
)

type labelled struct {
	defect string
	runtime.Finding
}

func readReviews(t *testing.T, file string) (reviews [][]labelled) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, paragraph := range strings.Split(strings.ReplaceAll(string(data), "\r", ""), "\n\n")[1:] {
		var review []labelled
		for line := range strings.Lines(paragraph) {
			fields := strings.SplitN(line, "|", 4)
			for at := range fields {
				fields[at] = strings.TrimSpace(fields[at])
			}
			path, number, _ := strings.Cut(fields[1], ":")
			row, _ := strconv.Atoi(number) // a place need not have a line
			review = append(review, labelled{fields[0], runtime.Finding{Severity: runtime.High, Path: path, Line: row, Type: fields[2], Message: fields[3]}})
		}
		reviews = append(reviews, review)
	}
	return reviews
}

// together reports whether two of a review's findings end in one group.
type together func(a, b labelled) bool

// alone tallies each pair by itself, so that no better match can prevent a wrong one.
func alone([]labelled) together {
	return func(a, b labelled) bool {
		return len(consensus.Tally([]runtime.Ballot{ballot("a", a.Finding), ballot("b", b.Finding)}, 2)) == 1
	}
}

// inPanel deals the review to three members, so that none has a defect twice.
func inPanel(review []labelled) together {
	ballots := []runtime.Ballot{ballot("a"), ballot("b"), ballot("c")}
	for at, finding := range review {
		ballots[at%3].Findings = append(ballots[at%3].Findings, finding.Finding)
	}
	groups := consensus.Tally(ballots, 3)
	return func(a, b labelled) bool {
		return slices.ContainsFunc(groups, func(group runtime.Finding) bool {
			return strings.Contains(group.Message, a.Message) && strings.Contains(group.Message, b.Message)
		})
	}
}

// The floors are just under what was measured, and guard against regressions.
func TestPrecisionAndRecallOfMatching(t *testing.T) {
	for _, test := range []struct {
		file, how         string
		tally             func([]labelled) together
		precision, recall float64
	}{
		{"tuning", "alone", alone, 0.9, 0.85},
		{"heldout", "alone", alone, 0.75, 0.6},
		{"heldout", "in a panel", inPanel, 0.9, 0.6},
	} {
		pairs, matched := map[bool]float64{}, map[bool]float64{}
		for _, review := range readReviews(t, "testdata/"+test.file+".txt") {
			matches := test.tally(review)
			for at, a := range review {
				for _, b := range review[:at] {
					if pairs[a.defect == b.defect]++; matches(a, b) {
						matched[a.defect == b.defect]++
					}
				}
			}
		}
		precision, recall := matched[true]/max(1, matched[true]+matched[false]), matched[true]/max(1, pairs[true])
		t.Logf("%s, %s: matched %v of %v same pairs and %v of %v different ones: precision %.2f, recall %.2f",
			test.file, test.how, matched[true], pairs[true], matched[false], pairs[false], precision, recall)
		if precision < test.precision || recall < test.recall {
			t.Errorf("want a precision of %v and a recall of %v", test.precision, test.recall)
		}
	}
}

// What matters most is that two members who found one defect stop the gate.
func TestAgreementFailsAPanelOfTwo(t *testing.T) {
	agreed, stopped := 0, 0
	for _, review := range readReviews(t, "testdata/heldout.txt") {
		for at, a := range review {
			for _, b := range review[:at] {
				if a.defect != b.defect {
					continue
				}
				agreed++
				tallied := consensus.Tally([]runtime.Ballot{ballot("a", a.Finding), ballot("b", b.Finding)}, 2)
				if slices.ContainsFunc(tallied, func(f runtime.Finding) bool { return f.Fails() || f.Dissents() }) {
					stopped++
				}
			}
		}
	}
	if t.Logf("%d of %d agreeing pairs stop the gate", stopped, agreed); 100*stopped < 85*agreed {
		t.Error("want 85 in 100")
	}
	apart := runtime.Finding{Severity: runtime.High, Path: "a.go", Line: 90, Message: "The endpoint has no rate limit"}
	for _, finding := range consensus.Tally([]runtime.Ballot{ballot("a", apart), ballot("b", runtime.Finding{Severity: runtime.High, Path: "a.go", Line: 9, Message: "SQL injection"})}, 2) {
		if finding.Fails() {
			t.Errorf("%+v is confirmed, though the other member found another fault elsewhere", finding)
		}
	}
}
