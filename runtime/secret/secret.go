// Package secret keeps credentials out of text: the values that a run was given,
// and whatever has the shape of a well-known token or a private key.
//
// It guards against accidents. A program that means to smuggle a secret out can
// always find an encoding that is not recognised.
package secret

import (
	"bytes"
	"slices"
	"strings"
	"sync"
)

// Mask takes the place of a secret.
const Mask = "[redacted]"

// Kind says why text counts as a secret.
type Kind int

const (
	// Known is a value from the environment or the files, or an encoding of one.
	Known Kind = iota + 1
	// Shaped looks like a token or a private key.
	Shaped
)

// Redactor finds secrets and masks them. It is safe for concurrent use. A nil
// Redactor knows no values, and still finds shapes.
type Redactor struct {
	values func() []string
	load   func() *index
}

// New learns the secrets among env, whose entries are NAME=VALUE, and in files
// such as .env. It reads them at first use, so they must not change afterwards.
func New(env []string, files ...[]byte) *Redactor {
	return redactorOf(func() []string { return collect(env, files) })
}

// With returns a Redactor that also masks these values, however ordinary they look.
func (r *Redactor) With(values ...string) *Redactor {
	if len(values) == 0 {
		return r
	}
	return redactorOf(func() []string {
		all := slices.Clone(r.values())
		for _, value := range values {
			for _, part := range append(strings.Split(value, "\n"), value) {
				if part = strings.TrimSpace(part); len(part) >= minLength {
					all = append(all, part)
				}
			}
		}
		return all
	})
}

func redactorOf(values func() []string) *Redactor {
	return &Redactor{values: values, load: sync.OnceValue(func() *index { return newIndex(values()) })}
}

var shapesOnly = New(nil)

func (r *Redactor) index() *index {
	if r == nil {
		return shapesOnly.load()
	}
	return r.load()
}

// String masks every secret in text.
func (r *Redactor) String(text string) string {
	if text == "" {
		return ""
	}
	return string(r.Scanner().redact(make([]byte, 0, len(text)), []byte(text)))
}

// Find reports whether a line holds a secret, or begins a private key that goes
// on in the next line. Known outranks Shaped.
func (r *Redactor) Find(line string) (Kind, bool) {
	scanner := r.Scanner()
	var kind Kind
	for _, match := range scanner.Scan([]byte(line)) {
		if kind != Known {
			kind = match.Kind
		}
	}
	if kind == 0 && scanner.key.open && bytes.HasSuffix(bytes.TrimSpace([]byte(line)), []byte("-----")) {
		kind = Shaped
	}
	return kind, kind != 0
}
