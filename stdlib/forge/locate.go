package forge

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/github"
)

// Locate tells, offline, which repository on which forge a git remote is. The
// remote may be an HTTPS, SSH or scp-like URL, a local path or empty; the settings
// override what it says. If no forge can be told, ok is false.
func Locate(remoteURL string, settings compiler.Delivery) (destination runtime.Destination, ok bool) {
	remote := parseRemote(remoteURL)
	home, ok := siteOfRemote(remote, settings)
	if !ok {
		return runtime.Destination{}, false
	}
	project := strings.Trim(settings.Project, "/")
	if project == "" {
		if remote == nil {
			return runtime.Destination{}, false
		}
		if project = strings.TrimSuffix(home.pathOf(remote), ".git"); !validProject(home.forge, project) {
			return runtime.Destination{}, false
		}
	}
	return runtime.Destination{Forge: home.forge, APIURL: home.api, Project: project}, true
}

func siteOfRemote(remote *url.URL, settings compiler.Delivery) (site, bool) {
	var usual site
	if remote != nil {
		usual, _ = wellKnownSite(remote)
	}
	forge := settings.Forge
	if forge == "" {
		forge = forgeOfAPI(settings.APIURL)
	}
	if forge == "" {
		forge = usual.forge
	}
	switch {
	case forge == "":
		return site{}, false
	case settings.APIURL != "":
		return siteAtAPI(forge, settings.APIURL)
	case forge == usual.forge:
		return usual, true
	case remote == nil || usual.forge != "":
		return site{}, false
	case onWeb(remote):
		return siteAtWeb(forge, &url.URL{Scheme: remote.Scheme, Host: strings.ToLower(remote.Host)}), true
	}
	return siteAtWeb(forge, &url.URL{Scheme: "https", Host: strings.ToLower(strings.TrimSuffix(remote.Host, ":"+remote.Port()))}), true
}

func forgeOfAPI(apiURL string) string {
	api, err := url.Parse(strings.TrimRight(apiURL, "/"))
	switch {
	case err != nil:
		return ""
	case strings.HasSuffix(api.Path, "/api/v4"):
		return GitLab
	case strings.HasSuffix(api.Path, "/api/v3") || github.Cloud(api.Hostname()):
		return GitHub
	}
	return ""
}

// parseRemote returns nil for a remote that has no host.
func parseRemote(remoteURL string) *url.URL {
	if !strings.Contains(remoteURL, "://") {
		// To git, a colon makes an SSH address only if no slash comes before it.
		host, path, ok := strings.Cut(remoteURL, ":")
		if !ok || strings.Contains(host, "/") {
			return nil
		}
		remoteURL = "ssh://" + host + "/" + path
	}
	remote, err := url.Parse(remoteURL)
	if err != nil || remote.Hostname() == "" || remote.Scheme == "file" {
		return nil
	}
	return remote
}

// Address is the same for every spelling of a remote's URL, and holds no login. A relative
// path starts at dir.
func Address(remoteURL, dir string) string {
	if remote := parseRemote(remoteURL); remote != nil {
		return strings.ToLower(remote.Hostname() + "/" + strings.TrimSuffix(strings.Trim(remote.Path, "/"), ".git"))
	}
	path := strings.TrimPrefix(remoteURL, "file://")
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Clean(path)
}
