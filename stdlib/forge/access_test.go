package forge_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge"
)

func access(w *world) {
	w.must(w.client.CheckAccess(w.Context()))
	equal(w.T, w.server.Writes(), 0)

	unknown := w.project.Destination()
	unknown.Project = "acme/unknown"
	failsWith(w.T, w.open(unknown).CheckAccess(w.Context()), "acme/unknown that the token")

	w.project.RevokePush()
	failsWith(w.T, w.client.CheckAccess(w.Context()), "may not push to acme/app")
	_, err := w.client.Publish(w.Context(), proposal())
	failsWith(w.T, err, "_TOKEN needs")

	setEnvironment(w.T, "GITHUB_TOKEN=old-"+token, "GITLAB_TOKEN=old-"+token)
	stale, rejected := w.open(w.project.Destination()), strings.ToUpper(w.forge)+"_TOKEN was rejected"
	failsWith(w.T, stale.CheckAccess(w.Context()), rejected)
	_, err = stale.Issue(w.Context(), 1)
	failsWith(w.T, err, rejected)
}

func TestAProjectWithoutMergeRequestsIsRefusedBeforeARun(t *testing.T) {
	w := newWorld(t, "gitlab")
	w.project.TurnOffMergeRequests()
	failsWith(t, w.client.CheckAccess(t.Context()), "merge requests turned off")
}

func TestTokensStayWithTheirHosts(t *testing.T) {
	cloud := runtime.Destination{Forge: "github", APIURL: "https://api.github.com", Project: "acme/app"}
	tenant := runtime.Destination{Forge: "github", APIURL: "https://api.acme.ghe.com", Project: "acme/app"}
	server := runtime.Destination{Forge: "github", APIURL: "https://git.example/api/v3", Project: "acme/app"}
	lab := runtime.Destination{Forge: "gitlab", APIURL: "https://gitlab.com/api/v4", Project: "acme/app"}
	all := []string{"GH_TOKEN=gh", "GITHUB_TOKEN=github", "GH_ENTERPRISE_TOKEN=server", "GITHUB_ENTERPRISE_TOKEN=second", "GITLAB_TOKEN=lab"}
	for _, test := range []struct {
		destination          runtime.Destination
		environment          []string
		host, token, missing string
	}{
		{cloud, all, "github.com", "gh", ""},
		{cloud, all[1:], "github.com", "github", ""},
		{cloud, all[2:], "", "", "set GH_TOKEN or GITHUB_TOKEN"},
		{tenant, all, "acme.ghe.com", "gh", ""},
		{server, all, "git.example", "server", ""},
		{server, all[3:], "git.example", "second", ""},
		{server, all[:2], "", "", "set GH_ENTERPRISE_TOKEN or GITHUB_ENTERPRISE_TOKEN"},
		{lab, all, "gitlab.com", "lab", ""},
		{lab, all[:4], "", "", "set GITLAB_TOKEN"},
		{lab, []string{"GITLAB_TOKEN=lab", "GITLAB_HOST=git.example"}, "", "", "belongs to git.example"},
	} {
		t.Run(test.token+test.missing, func(t *testing.T) {
			setEnvironment(t, test.environment...)
			client, err := forge.Open(test.destination)
			if test.missing != "" {
				failsWith(t, err, test.missing)
				equal(t, errors.Is(err, forge.ErrNoToken), true)
				return
			}
			equal(t, err, nil)
			_, password, ok := client.GitLogin("https://" + test.host + "/acme/app.git")
			equal(t, ok, true)
			equal(t, password, test.token)
			for _, remote := range []string{"http://H/a/b", "ssh://git@H/a/b", "git@H:a/b", "https://H:8443/a/b", "https://H.example/a/b", "https://H@other.example/a/b", "/H/a", ""} {
				if _, password, ok := client.GitLogin(strings.Replace(remote, "H", test.host, 1)); ok || password != "" {
					t.Errorf("%s got the token", remote)
				}
			}
		})
	}
}

func TestOpenRefusesBadDestinations(t *testing.T) {
	setEnvironment(t, "GH_ENTERPRISE_TOKEN="+token)
	for cause, destination := range map[string]runtime.Destination{
		"no forge called": {Forge: "other"},
		"use https":       {Forge: "github", APIURL: "http://git.example/api/v3", Project: "acme/app"},
		"holds a login":   {Forge: "github", APIURL: "https://writer:" + token + "@git.example/api/v3", Project: "acme/app"},
		"not the path":    {Forge: "github", APIURL: "https://git.example/api/v3", Project: "../user"},
	} {
		client, err := forge.Open(destination)
		failsWith(t, err, cause)
		equal(t, client == nil, true)
	}
}
