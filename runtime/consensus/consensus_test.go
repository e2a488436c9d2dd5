package consensus_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/consensus"
)

func ballot(member string, findings ...runtime.Finding) runtime.Ballot {
	return runtime.Ballot{Member: member, Findings: findings}
}

func TestTallyMatchesOtherWordsAndKeepsThem(t *testing.T) {
	got := consensus.Tally([]runtime.Ballot{
		ballot("first",
			runtime.Finding{Severity: runtime.High, Type: "security", Path: "db/users.go", Line: 40, Message: "SQL injection through `name`."},
			runtime.Finding{Severity: runtime.Low, Message: "No rate limiting"}),
		ballot("second",
			runtime.Finding{Severity: runtime.Medium, Path: "db/users.go", Line: 40, Message: "The rows are never closed."},
			runtime.Finding{Severity: runtime.Critical, Path: "./db/users.go", Line: 41, Message: "The name is concatenated into the query."}),
		ballot("third",
			runtime.Finding{Severity: runtime.Low, Type: "hard_limit", Message: "users.go builds SQL from name; use a parameterized query."},
			runtime.Finding{Severity: runtime.Low, Message: "Requests are not rate limited."}),
	}, 3)
	want := []runtime.Finding{
		{
			Severity: runtime.Critical, Type: "hard_limit", Path: "./db/users.go", Line: 41, Votes: 3, RaisedBy: "first, second, third",
			Message: "The name is concatenated into the query.\n\nfirst: SQL injection through `name`. (db/users.go:40)\n\n" +
				"third: users.go builds SQL from name; use a parameterized query.",
		},
		{Severity: runtime.Medium, Path: "db/users.go", Line: 40, Votes: 1, RaisedBy: "second", Unconfirmed: true, Message: "The rows are never closed."},
		{Severity: runtime.Low, Votes: 2, RaisedBy: "first, third", Message: "No rate limiting\n\nthird: Requests are not rate limited."},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTallyConfirmsByMajorityOfSeats(t *testing.T) {
	const critical, high, low = runtime.Critical, runtime.High, runtime.Low
	for name, test := range map[string]struct {
		ratings   []runtime.Severity
		seats     int
		confirmed bool
	}{
		"one seat":                      {[]runtime.Severity{critical}, 1, true},
		"one of two":                    {[]runtime.Severity{critical}, 2, false},
		"two of two":                    {[]runtime.Severity{high, critical}, 2, true},
		"two of three":                  {[]runtime.Severity{high, high}, 3, true},
		"two of four":                   {[]runtime.Severity{high, high}, 4, false},
		"all raise it and one fails":    {[]runtime.Severity{low, critical, low}, 3, false},
		"all raise it and two fail":     {[]runtime.Severity{low, critical, high}, 3, true},
		"two of three, neither to fail": {[]runtime.Severity{low, low}, 3, true},
	} {
		var ballots []runtime.Ballot
		for at, severity := range test.ratings {
			ballots = append(ballots, ballot(string(rune('a'+at)), runtime.Finding{Severity: severity, Message: "Weak input validation in auth.js"}))
		}
		got := consensus.Tally(ballots, test.seats)
		if len(got) != 1 || got[0].Votes != len(ballots) || got[0].Unconfirmed == test.confirmed {
			t.Errorf("%s: got %+v, want one finding with confirmed = %v", name, got, test.confirmed)
		}
	}
}
