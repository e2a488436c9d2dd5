package lang_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/lang"
)

func TestFormatRefuses(t *testing.T) {
	wide := "a = {\n" + strings.Repeat("k", 100_000) + " = 1\n" + strings.Repeat("b = 1\n", 500) + "}\n"
	for text, summary := range map[string]string{
		"a = " + strings.Repeat("[", 100_000): "Nested too deeply",
		wide:                                  "File too large",
		"a = b.0 .1\n":                        "Cannot format",
	} {
		if got, diags := lang.Format("a.hcl", text); got != text || len(diags) != 1 || diags[0].Summary != summary {
			t.Errorf("want %q and the text unchanged, got %v", summary, diags)
		}
	}
}

func TestEncodeLikeKeepsHowAFileWasSaved(t *testing.T) {
	for saved, want := range map[string]string{
		"é\n":                          "b\n",
		"\ufeffé\r\n":                  "\ufeffb\r\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "\xff\xfeb\x00\r\x00\n\x00",
		"\xfe\xff\x00\xe9\x00\n":       "\xfe\xff\x00b\x00\n",
	} {
		if got, err := lang.EncodeLike([]byte(saved), "b\n"); err != nil || string(got) != want {
			t.Errorf("like %q: got %q, %v", saved, got, err)
		}
	}
}
