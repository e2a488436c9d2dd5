package gemini

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

const loginFile = "oauth_creds.json"

// returnLogin gives the user a login that the CLI has refreshed. The CLI renames a new
// file over the link that it was lent, so its write does not reach theirs. If theirs is
// no longer what was lent, they have signed in or out meanwhile, and that stands.
func returnLogin(home string, user account, lent []byte) error {
	var login struct {
		RefreshToken string `json:"refresh_token"`
	}
	refreshed, theirs := readText(filepath.Join(home, ".gemini", loginFile)), filepath.Join(user.dir, loginFile)
	_ = json.Unmarshal(refreshed, &login) // one that is cut short has no token
	if lent == nil || bytes.Equal(refreshed, lent) || !bytes.Equal(readText(theirs), lent) || login.RefreshToken == "" {
		return nil
	}
	theirs, err := filepath.EvalSymlinks(theirs)
	if err != nil {
		return err
	}
	return maybe.WriteFile(theirs, refreshed, 0o600)
}
