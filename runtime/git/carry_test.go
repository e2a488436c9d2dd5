package git

import (
	"bytes"
	"strings"
	"testing"
)

func TestLargeDataTravelsInFilesThatAForgeTakes(t *testing.T) {
	t.Parallel()
	repo := newRepo(t.TempDir())
	if _, err := repo.Run(t.Context(), "init", "--quiet"); err != nil {
		t.Fatal(err)
	}
	large := append(make([]byte, partSize), "the end"...)
	first, err := repo.Load(t.Context(), "", large)
	if err != nil {
		t.Fatal(err)
	}
	second, err := repo.Load(t.Context(), first, []byte("small"))
	if err != nil {
		t.Fatal(err)
	}
	for commit, want := range map[string]string{first: "33554432 7", second: "5"} {
		if sizes, err := repo.Run(t.Context(), "ls-tree", "--format=%(objectsize)", commit); strings.ReplaceAll(sizes, "\n", " ") != want {
			t.Errorf("the files have %q bytes (%v), want %s", sizes, err, want)
		}
	}
	var got [2][]byte
	err = repo.Unload(t.Context(), []string{first, second}, func(i int, data []byte) error {
		got[i] = data
		return nil
	})
	if err != nil || !bytes.Equal(got[0], large) || string(got[1]) != "small" {
		t.Errorf("%d and %d bytes came back (%v)", len(got[0]), len(got[1]), err)
	}
}
