package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
)

// SharedKey is a secret that several machines have, to seal what they pass each other.
type SharedKey struct{ secret []byte }

// ReadSharedKey takes one from an environment variable.
func ReadSharedKey(variable string) (SharedKey, error) {
	const shortest = 32
	secret := strings.TrimSpace(os.Getenv(variable))
	if len(secret) < shortest {
		return SharedKey{}, fmt.Errorf("%s must be a secret of %d or more random characters; make one with: openssl rand -hex 32", variable, shortest)
	}
	return SharedKey{[]byte(secret)}, nil
}

// Derive returns 32 bytes that tell nothing of the key, or of those for another purpose.
func (k SharedKey) Derive(purpose string) ([]byte, error) {
	return hkdf.Key(sha256.New, k.secret, nil, "conductor: "+purpose, 32)
}

// Seal returns a cipher that encrypts and authenticates for one purpose, and picks its own nonces.
func (k SharedKey) Seal(purpose string) (cipher.AEAD, error) {
	key, err := k.Derive(purpose)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
