package plugin

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
)

// ledger has the digest of each file that Write wrote.
const ledger = Folder + "/written.json"

// digest is the same whatever line ends or encoding a checkout has given the file.
func digest(data []byte) string {
	text, err := lang.DecodeText(data)
	if err != nil {
		text = string(data)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
}

// Write puts the files under dir, and removes those of its own that are no longer among them.
// It changes nothing if that would lose a file or an edit of someone else's.
func Write(dir string, files map[string]string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // each file is closed when it is written
	before, err := readLedger(root)
	if err != nil {
		return fmt.Errorf("%s in %s is not as conductor wrote it, so nothing was written: %w", ledger, dir, err)
	}
	after, concerned := map[string]string{}, maps.Clone(before)
	for name, text := range files {
		after[name] = digest([]byte(text))
	}
	maps.Copy(concerned, after)
	var foreign, stale []string
	for _, name := range slices.Sorted(maps.Keys(concerned)) {
		data, err := root.ReadFile(name)
		switch found := digest(data); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fmt.Errorf("nothing was written in %s: %w", dir, err)
		case found != before[name] && found != after[name]:
			foreign = append(foreign, name)
		case after[name] == "":
			stale = append(stale, name)
		}
	}
	if len(foreign) > 0 {
		return fmt.Errorf("nothing was written, since conductor did not write these files in %s, or they have been edited since:\n  %s\n"+
			"Move them away, or name another folder. To change an agent, edit the policy", dir, strings.Join(foreign, "\n  "))
	}
	for name, text := range files {
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(text), 0o644))
	}
	for _, name := range stale {
		err = errors.Join(err, root.Remove(name))
	}
	if err != nil {
		return err
	}
	return root.WriteFile(ledger, []byte(encode(after)), 0o644)
}

func readLedger(root *os.Root) (map[string]string, error) {
	digests := map[string]string{}
	data, err := root.ReadFile(ledger)
	if errors.Is(err, fs.ErrNotExist) {
		return digests, nil
	} else if err != nil {
		return nil, err
	}
	var read map[string]string
	text, err := lang.DecodeText(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), &read)
	}
	for name, sum := range read {
		if path.Clean(name) != name || !strings.HasPrefix(name, Folder+"/") {
			return nil, fmt.Errorf("it names %q, which is no file of the plugin", name)
		}
		digests[name] = sum
	}
	return digests, err
}
