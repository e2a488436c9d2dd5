package secrets

import (
	"bytes"

	"github.com/conductor/conductor/runtime/secret"
)

const (
	// minAssigned is the length of the shortest value that is reported, and
	// minGenerated that of the shortest that blocks.
	minAssigned, minGenerated = 10, 20
	maxAssigned, maxName      = 256, 64
)

// assignedSecret finds a generated value given to a name that calls it secret, as
// in `apiKey: "…"` or, where bare values count, `API_KEY=…`.
func assignedSecret(line []byte, bare bool) (name, value string) {
	for at, c := range line {
		if c != '=' && c != ':' {
			continue
		}
		literal := literalAfter(line[at+1:min(len(line), at+maxAssigned)], bare)
		if len(literal) < minAssigned {
			continue
		}
		name, value = nameBefore(line[max(0, at-maxName):at]), string(literal)
		if secret.NamesCredential(name) && secret.Generated(value) && !secret.Generated(name) {
			return name, value
		}
	}
	return "", ""
}

func literalAfter(text []byte, bare bool) []byte {
	text = bytes.TrimLeft(text, " \t")
	switch {
	case len(text) < minAssigned:
		return nil
	case text[0] == '"' || text[0] == '\'' || text[0] == '`':
		if literal, _, closed := bytes.Cut(text[1:], text[:1]); closed {
			return literal
		}
	case bare:
		if end := bytes.IndexAny(text, " \t"); end >= 0 {
			text = text[:end]
		}
		if !bytes.ContainsAny(text, "$[](){}<>") { // a reference, or an encrypted value
			return text
		}
	}
	return nil
}

// nameBefore steps over a closing quote, and a type such as `: str` or `string`.
func nameBefore(text []byte) string {
	text = bytes.TrimRight(text, " \t:\"']")
	for _, annotation := range []string{" string", " str"} {
		text = bytes.TrimRight(bytes.TrimSuffix(text, []byte(annotation)), " :")
	}
	start := bytes.LastIndexFunc(text, func(r rune) bool {
		return r != '_' && r != '-' && r != '.' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	return string(bytes.ToValidUTF8(text[start+1:], nil))
}
