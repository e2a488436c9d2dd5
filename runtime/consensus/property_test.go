package consensus_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/consensus"
)

// randomBallots draws from real wordings, and ends each message with a mark that
// names its member and number. A mark has no letters, so it sways no match.
func randomBallots(random *rand.Rand, pool []labelled, most int) (ballots []runtime.Ballot, byMark map[string]runtime.Finding) {
	byMark = map[string]runtime.Finding{}
	for seat := range 1 + random.IntN(4) {
		cast := ballot(fmt.Sprint("member", seat))
		for number := range random.IntN(most) {
			finding := pool[random.IntN(len(pool))].Finding
			finding.Severity = []runtime.Severity{runtime.Critical, runtime.High, runtime.Medium, runtime.Low}[random.IntN(4)]
			mark := strings.Repeat("§", 1+seat) + strings.Repeat("¶", 1+number)
			finding.Message += " «" + mark + "»"
			cast.Findings, byMark[mark] = append(cast.Findings, finding), finding
		}
		ballots = append(ballots, cast)
	}
	return ballots, byMark
}

func marksIn(finding runtime.Finding) (marks []string) {
	for _, rest := range strings.Split(finding.Message, "«")[1:] {
		mark, _, _ := strings.Cut(rest, "»")
		marks = append(marks, mark)
	}
	slices.Sort(marks)
	return marks
}

// grave reports whether a finding would fail a gate if it were confirmed.
func grave(finding runtime.Finding) bool {
	finding.Unconfirmed = false
	return finding.Fails()
}

func groups(findings []runtime.Finding) (list []string) {
	for _, finding := range findings {
		list = append(list, fmt.Sprint(marksIn(finding), finding.Severity, finding.Unconfirmed))
	}
	return list
}

func TestTallyLosesNothingWhateverTheOrderOfBallots(t *testing.T) {
	pool := slices.Concat(readReviews(t, "testdata/tuning.txt")...)
	merged := 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		ballots, unseen := randomBallots(random, pool, 50)
		tallied := consensus.Tally(ballots, len(ballots))
		for at, finding := range tallied {
			members := map[int]bool{}
			for _, mark := range marksIn(finding) {
				own, ok := unseen[mark]
				if !ok || !strings.Contains(finding.Message, own.Message) || own.Fails() && !grave(finding) || own.BreaksHardLimit() && finding.Type != own.Type {
					t.Fatalf("seed %d: %+v is repeated, cut or weakened in %+v", seed, own, finding)
				}
				delete(unseen, mark)
				members[strings.Count(mark, "§")] = true
			}
			if merged += finding.Votes - 1; len(members) != finding.Votes || len(members) != len(marksIn(finding)) {
				t.Fatalf("seed %d: the votes are not one for each member: %+v", seed, finding)
			}
			if at > 0 && grave(finding) && !grave(tallied[at-1]) || len(ballots) == 1 && finding.Unconfirmed {
				t.Fatalf("seed %d: out of order, or unconfirmed with one seat: %+v", seed, finding)
			}
		}
		if len(unseen) > 0 {
			t.Fatalf("seed %d: lost %v", seed, unseen)
		}

		random.Shuffle(len(ballots), func(i, j int) { ballots[i], ballots[j] = ballots[j], ballots[i] })
		if diff := cmp.Diff(groups(tallied), groups(consensus.Tally(ballots, len(ballots)))); diff != "" {
			t.Fatalf("seed %d: the order of ballots changes the groups: %s", seed, diff)
		}
	}
	if merged == 0 {
		t.Error("no findings matched, so nothing was shown")
	}
}

func TestTallyMatchesThousandsOfFindings(t *testing.T) {
	const each = 1000
	ballots := []runtime.Ballot{ballot("placed"), ballot("reworded"), ballot("placeless")}
	for n := range each {
		name, path := fmt.Sprintf("`load%d`", n), fmt.Sprintf("pkg/file%d.go", n/10)
		for seat, finding := range []runtime.Finding{
			{Path: path, Line: 100 * (1 + n%10), Message: "The error from " + name + " is ignored."},
			{Path: path, Line: 100*(1+n%10) + 1, Message: "Unchecked error of " + name + "."},
			{Message: name + " can fail, and its error is discarded."},
		} {
			ballots[seat].Findings = append(ballots[seat].Findings, finding)
		}
	}
	tallied := consensus.Tally(ballots, 3)
	if len(tallied) != each {
		t.Fatalf("got %d groups, want %d", len(tallied), each)
	}
	for _, finding := range tallied {
		if name := strings.Split(finding.Message, "`")[1]; strings.Count(finding.Message, "`"+name+"`") != 3 {
			t.Fatalf("a group has several names: %s", finding.Message)
		}
	}
}
