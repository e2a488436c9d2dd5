package configuration

import (
	"slices"
	"strings"
)

// platformVariables are set by the system, a shell, a toolchain or a host, and so are
// not the project's to declare.
const platformVariables = `APPDATA BASE_URL BROWSER CGO_ENABLED CI COLORTERM COLUMNS COMPUTERNAME COMSPEC DEBUG DEV DISPLAY EDITOR
GOARCH GOBIN GOCACHE GOFILE GOFLAGS GOLINE GOMODCACHE GOOS GOPACKAGE GOPATH GOPROXY GOROOT HOME HOMEDRIVE HOMEPATH HOSTNAME
HTTPS_PROXY HTTP_PROXY INIT_CWD LANG LANGUAGE LINES LOCALAPPDATA LOGNAME MODE NODE_ENV NODE_OPTIONS NODE_PATH NO_COLOR NO_PROXY
OLDPWD PAGER PATH PATHEXT PORT PROD PROGRAMDATA PROGRAMFILES PUBLIC_URL PWD PYTHONPATH SHELL SITE SSR SYSTEMDRIVE SYSTEMROOT TEMP TERM
TMP TMPDIR TMUX TMUX_PANE TZ USER USERDOMAIN USERNAME USERPROFILE VIRTUAL_ENV VISUAL WAYLAND_DISPLAY WINDIR`

func isFromPlatform(name string) bool {
	for _, prefix := range []string{"AWS_LAMBDA_", "CI_", "GITHUB_", "JEST_", "KUBERNETES_", "LC_", "GIT_", "TERM_", "PYTEST_", "RUNNER_", "SSH_", "VERCEL_", "VITEST_", "XDG_", "npm_"} {
		if strings.HasPrefix(name, prefix) && !strings.Contains(name, "SECRET") && !strings.Contains(name, "CLIENT") {
			return true
		}
	}
	return strings.Contains(name, "_ADDON_")
}

// isVital reports whether a name is that of a credential or of a service's address,
// for which an empty value will not do.
func isVital(name string) bool {
	parts := strings.Split(strings.ToUpper(name), "_")
	switch parts[len(parts)-1] {
	case "ADDR", "BUCKET", "DSN", "ENDPOINT", "HOST", "KEY", "PASSWORD", "PORT", "SECRET", "TOKEN":
		return true
	case "URI", "URL":
		services := []string{"AMQP", "API", "BROKER", "DATABASE", "DB", "MONGO", "MONGODB", "MYSQL", "POSTGRES", "REDIS", "SERVICE", "SMTP"}
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(services, part) })
	}
	return false
}
