package forge_test

import (
	"fmt"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/stdlib/forge"
)

func TestLocate(t *testing.T) {
	setEnvironment(t, "GH_HOST=hub.example", "GITLAB_HOST=https://lab.example/gitlab/")
	type settings = compiler.Delivery
	const cloud = "{github https://api.github.com acme/app}"
	for _, test := range []struct {
		remote   string
		settings settings
		want     string
	}{
		{"https://github.com/acme/app", settings{}, cloud},
		{"https://writer:secret@GitHub.com/acme/app.git/", settings{}, cloud},
		{"git@github.com:acme/app.git", settings{}, cloud},
		{"ssh://git@ssh.github.com:443/acme/app.git", settings{}, cloud},
		{"git@github.com:fork/app.git", settings{Project: "acme/app"}, cloud},
		{"work-alias:acme/app", settings{APIURL: "https://api.github.com/"}, cloud},
		{"acme@acme.ghe.com:acme/app.git", settings{}, "{github https://api.acme.ghe.com acme/app}"},
		{"git@hub.example:acme/app.git", settings{}, "{github https://hub.example/api/v3 acme/app}"},
		{"git@gitlab.com:acme/sub/app.git", settings{}, "{gitlab https://gitlab.com/api/v4 acme/sub/app}"},
		{"https://lab.example/gitlab/acme/app.git", settings{}, "{gitlab https://lab.example/gitlab/api/v4 acme/app}"},
		{"git@lab.example:gitlab/app.git", settings{}, "{gitlab https://lab.example/gitlab/api/v4 gitlab/app}"},
		{"ssh://git@git.example:2222/acme/app", settings{Forge: "gitlab"}, "{gitlab https://git.example/api/v4 acme/app}"},
		{"https://git.example:8443/acme/app", settings{Forge: "github"}, "{github https://git.example:8443/api/v3 acme/app}"},
		{"git@git.example:acme/app", settings{APIURL: "https://git.example/api/v4"}, "{gitlab https://git.example/api/v4 acme/app}"},
		{"/srv/app.git", settings{Forge: "github", APIURL: "http://localhost:1", Project: "acme/app"}, "{github http://localhost:1 acme/app}"},
		{"", settings{Forge: "gitlab", APIURL: "http://localhost:1", Project: "acme/app"}, "{gitlab http://localhost:1 acme/app}"},
		{"", settings{}, ""},
		{"./github.com:acme/app", settings{}, ""},
		{"file://github.com/acme/app", settings{}, ""},
		{"/srv/app.git", settings{Forge: "github", APIURL: "http://localhost:1"}, ""},
		{"https://git.example/acme/app", settings{}, ""},
		{"https://github.com.example/acme/app", settings{}, ""},
		{"https://github.com/acme", settings{}, ""},
		{"https://github.com/acme/app", settings{Forge: "gitlab"}, ""},
	} {
		var got string
		if destination, ok := forge.Locate(test.remote, test.settings); ok {
			got = fmt.Sprint(destination)
		}
		if got != test.want {
			t.Errorf("%q with %+v: got %q, want %q", test.remote, test.settings, got, test.want)
		}
	}
}

func TestAddressIsTheSameForEverySpelling(t *testing.T) {
	for want, spellings := range map[string][]string{
		"hub.example/acme/app": {"git@hub.example:Acme/app.git", "https://user:token@hub.example/acme/app/", "ssh://git@HUB.example:22/acme/app.git"},
		"hub.example/acme/api": {"git@hub.example:acme/api"},
		"/srv/app":             {"/srv/app/", "file:///srv/app", "../../srv/app"},
	} {
		for _, spelling := range spellings {
			if got := forge.Address(spelling, "/home/clone"); got != want {
				t.Errorf("%s is %s, want %s", spelling, got, want)
			}
		}
	}
}
