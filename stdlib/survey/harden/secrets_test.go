package harden_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
)

// drawn makes up the body of a credential, so that none is committed.
func drawn(length int) string {
	sum := sha256.Sum256([]byte{byte(length)})
	return strings.NewReplacer("+", "a", "/", "B").Replace(base64.StdEncoding.EncodeToString(sum[:]))[:length]
}

func TestPlantedSecretsAreFoundAndNeverShown(t *testing.T) {
	t.Parallel()
	seed := sha256.Sum256(nil)
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed[:]))
	must(t, err)
	key, token, value := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), "ghp_"+drawn(36), drawn(32)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a\r\nAPI_KEY=" + value + "\r\n")
	must(t, err)
	o := examine(t, harden.Secrets, map[string]string{
		"main.go":        "package main\n\nconst t = \"" + token + "\"\n",
		"main_test.go":   "// " + token + "\n",
		"config.js":      "module.exports = {\n  clientSecret: '" + value + "',\n  search: { apiKey: '" + value + "' },\n}\nconst apiKey = '" + value + "'\n",
		"client.go":      "// \"access_token\": \"" + value + "\"\nvar c = Client{APIKey: \"" + value + "\"}\n",
		".npmrc":         "//registry.example/:_authToken=" + value + "\n",
		"localhost.key":  key,
		"settings.py":    "SECRET_KEY: str = \"" + value + "\"\nDB_PASSWORD = '" + drawn(12) + "'\n",
		".env":           wide,
		"compose.yml":    "url: postgres://app:" + value + "@db/app\n",
		"deploy/id":      "\n" + key,
		"testdata/a.pem": key,
		"page.html":      "<a href='/a?b=c&amp;Key=AKIA" + strings.ToUpper(drawn(16)) + "'>",
		"long.txt":       strings.Repeat("word ", 500_000) + "\n" + token,
	})
	same(t, found(o), []string{
		".env:2 high secret", ".npmrc:1 high secret", "client.go:1 medium secret", "client.go:2 high secret", "compose.yml:1 high secret",
		"config.js:2 high secret", "config.js:3 medium secret", "config.js:5 high secret", "deploy/id:2 critical secret", "localhost.key:1 low secret", "long.txt:2 critical secret",
		"main.go:3 critical secret", "main_test.go:1 critical secret", "page.html:1 medium secret",
		"settings.py:1 high secret", "settings.py:2 medium secret", "testdata/a.pem:1 low secret",
	})
	for _, secret := range []string{drawn(36), value, drawn(12), key[60:]} {
		if shown := fmt.Sprint(o); strings.Contains(shown, secret[:6]) {
			t.Errorf("a secret is in %s", shown)
		}
	}
}

func TestWhatOnlyLooksSecretPasses(t *testing.T) {
	t.Parallel()
	value := drawn(32)
	o := examine(t, harden.Secrets, map[string]string{
		"app.py": "API_KEY = os.environ['API_KEY']\npassword = 'change-me-in-production'\ncache_key = '" + value + "'\npublic_key = '" + value + "'\n" +
			"TOKEN = 'ghp_" + drawn(36) + "'  # gitleaks:allow\nHEADER = '-----BEGIN PRIVATE KEY-----'\nnext_page_token = '" + value + "'\n",
		"ci.yml":       "token: ${{ secrets.TOKEN }}\nurl: postgres://postgres:postgres@db/app\nSA_PASSWORD: S0meVeryL0ngAndHardPassword\n",
		".env.example": "API_KEY=" + value + "\n",
		".gitignore":   ".env\n",
		".env":         "API_KEY=" + value + "\n",
	})
	same(t, found(o), nil)
	same(t, o.Status, survey.Pass)
}
