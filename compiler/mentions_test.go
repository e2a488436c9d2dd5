package compiler_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
)

func TestMentions(t *testing.T) {
	for _, test := range []struct {
		phrase  string
		yes, no []string
	}{
		{"profile", []string{"Edit PROFILES", "the profile's page", "profiling", "getUserProfile()", "user_profile.py", "ｐｒｏｆｉｌｅ", "pro\u00adfile"}, []string{"profiler", "pro file", ""}},
		{"personal data", []string{"Personal\r\ndata", "personal-data", "personalData"}, []string{"personal", "data personal", "personal database"}},
		{"auth", []string{"src/auth/x.go", "AuthGuard", "OAuth2"}, []string{"author", "authentic"}},
		{"PayPal", []string{"paypal", "PayPal", "PAYPAL"}, []string{"pay"}},
		{"policy", []string{"policies"}, []string{"police"}},
		{"drop", []string{"dropped", "dropping", "drops"}, []string{"dropdown"}},
		{"stripe", []string{"Stripe's"}, []string{"strip", "stripped"}},
		{"authorise", []string{"authorized", "authorising"}, []string{"author"}},
		{"cancel", []string{"cancelled", "canceled"}, nil},
		{"address", []string{"addresses"}, nil},
		{"status", []string{"statuses"}, nil},
		{"alias", []string{"aliases"}, nil},
		{"fee", []string{"fees"}, []string{"feed"}},
		{"key", []string{"keys", "keyed"}, []string{"keyboard"}},
		{"données", []string{"DONNÉES", "donne\u0301e", "donnees"}, nil},
		{"Straße", []string{"STRASSE"}, nil},
		{"персональные данные", []string{"Удалить ПЕРСОНАЛЬНЫХ данных", "с персональными данными"}, []string{"персональные задания"}},
		{"個人情報", []string{"ユーザーの個人情報を削除"}, []string{"個人の情報"}},
		{"개인정보", []string{"개인정보를 삭제"}, nil},
		{"", nil, []string{"anything"}},
		{"...", nil, []string{"anything"}},
		{"delete ... user", []string{"Delete all inactive users"}, []string{"Delete it. Users like that", "delete a b c d e user", "delete"}},
		{"log in", []string{"logged in"}, []string{"Read the log. In it", "the log\n\nIn it"}},
		{"U.S. citizen", []string{"for U.S. citizens"}, nil},
		{"^add", []string{"Add it", "feat: add it", "Title\nAdded"}, []string{"when you add"}},
		{"=spacing", []string{"SPACING", "lineSpacing"}, []string{"disk space"}},
		{"add|new page", []string{"new pages", "adding page"}, []string{"page"}},
	} {
		for want, tasks := range map[bool][]string{true: test.yes, false: test.no} {
			for _, task := range tasks {
				if phrase, got := compiler.Mentions(task, []string{"zebra", test.phrase}); got != want || got && phrase != test.phrase {
					t.Errorf("Mentions(%q, %q) = %q, %v", task, test.phrase, phrase, got)
				}
			}
		}
	}
}

func TestMentionsReadsAllOfALargeTask(t *testing.T) {
	for _, filler := range []string{"personal ", "a", "aB", "\xff", "個", "\u0301"} {
		task := strings.Repeat(filler, 1<<20/len(filler)) + " personal data"
		if _, ok := compiler.Mentions(task, []string{"personal data"}); !ok {
			t.Errorf("missed the phrase after 1 MiB of %q", filler)
		}
	}
}
