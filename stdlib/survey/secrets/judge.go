package secrets

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/stdlib/survey"
)

// FindingType is the type of every finding.
const FindingType = "secret"

// judge weighs the successive lines of one file.
type judge struct {
	path    string
	scanner *secret.Scanner
	// illustrative files hold keys and passwords that were made for them.
	illustrative bool
	// settings files need no quotes around a value.
	settings bool
	// forBrowsers files may be sent to whoever opens a page.
	forBrowsers bool
	// keyStart is the line that opened a private key, and keyReported says that it needs no further finding.
	keyStart    int
	keyReported bool
	findings    []runtime.Finding
}

func newJudge(name string) *judge {
	base := strings.ToLower(path.Base(name))
	j := &judge{path: name, scanner: (*secret.Redactor)(nil).Scanner(), illustrative: survey.Illustrative(name)}
	switch path.Ext(base) {
	case ".env", ".yml", ".yaml", ".ini", ".cfg", ".conf", ".properties", ".npmrc", ".pypirc", ".sh", ".bash":
		j.settings = true
	case ".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".astro", ".html":
		j.forBrowsers = true
	default:
		j.settings = strings.HasPrefix(base, ".env") || strings.HasPrefix(base, "dockerfile") || base == "credentials"
	}
	return j
}

func waived(line []byte) bool {
	return bytes.Contains(line, []byte("gitleaks:allow")) || bytes.Contains(line, []byte("pragma: allowlist secret"))
}

func (j *judge) read(line []byte, number int) {
	if bytes.Contains(line, []byte("-----BEGIN ")) {
		j.keyStart, j.keyReported = number, waived(line)
	}
	matches := j.scanner.Scan(line)
	switch {
	case len(matches) > 0 && !waived(line):
		for _, match := range matches {
			j.shaped(line, match, number)
		}
	case len(matches) == 0 && !j.illustrative:
		if name, value := assignedSecret(line, j.settings); value != "" && !waived(line) {
			severity := runtime.High
			if len(value) < minGenerated || j.mayBePublic(line, name) {
				severity = runtime.Medium
			}
			j.report(severity, number, fmt.Sprintf("%s is set to what looks like a real credential", name))
		}
	}
}

// mayBePublic reports whether a value that only its name gives away may be meant for
// all to see: an example in a comment, or the key in a browser's settings for a service.
func (j *judge) mayBePublic(line []byte, name string) bool {
	if j.settings {
		return false
	}
	line, lower := bytes.TrimSpace(line), strings.ToLower(name)
	if bytes.HasPrefix(line, []byte("//")) || line[0] == '#' || line[0] == '*' {
		return true
	}
	_, after, _ := bytes.Cut(line, []byte(name))
	isProperty := bytes.HasPrefix(bytes.TrimLeft(after, `"'`), []byte(":")) && !bytes.HasPrefix(after, []byte(": string"))
	return j.forBrowsers && isProperty && !strings.Contains(lower, "secret") && !strings.Contains(lower, "private") &&
		(strings.HasSuffix(lower, "key") || strings.HasSuffix(lower, "token"))
}

func (j *judge) shaped(line []byte, match secret.Match, number int) {
	unlessIllustrative := func(severity runtime.Severity) runtime.Severity {
		if j.illustrative {
			return runtime.Low
		}
		return severity
	}
	switch prefix := secret.Prefix(line[match.Start:match.End]); {
	case prefix == "eyJ" && j.illustrative: // tests of sign-in are full of them
	case prefix == "eyJ": // most have expired, or are meant for browsers
		j.report(runtime.Medium, number, "A signed web token is written here")
	case prefix == "AIza": // apps and pages ship these by design
		j.report(unlessIllustrative(runtime.Medium), number, "A Google API key is written here")
	case (prefix == "AKIA" || prefix == "ASIA") && inQuery(line[max(0, match.Start-maxName):match.Start]): // signed links hold one by design
		j.report(unlessIllustrative(runtime.Medium), number, "A link holds the id of an AWS key")
	case prefix != "":
		j.report(runtime.Critical, number, fmt.Sprintf("A token that starts with %q is written here", prefix))
	case bytes.HasPrefix(line[match.End:], []byte("@")):
		j.report(unlessIllustrative(runtime.High), number, "A URL holds a password")
	case !j.keyReported:
		severity := unlessIllustrative(runtime.Critical)
		if strings.Contains(path.Base(j.path), "localhost") { // it vouches for no real host
			severity = runtime.Low
		}
		j.keyReported = true
		j.report(severity, max(j.keyStart, 1), "A private key is written here")
	}
}

// inQuery reports whether what follows is the value of a URL's parameter.
func inQuery(before []byte) bool {
	at := bytes.LastIndexAny(before, "?&; \t\"'")
	return at >= 0 && bytes.ContainsAny(before[at:at+1], "?&;") && bytes.HasSuffix(before, []byte("="))
}

func (j *judge) report(severity runtime.Severity, line int, what string) {
	advice := "Read it from the environment or a secret store, and revoke it."
	if severity == runtime.Low {
		advice = "Make sure that it opens nothing real."
	}
	finding := runtime.Finding{Severity: severity, Type: FindingType, Path: j.path, Line: line, Message: what + ". " + advice}
	if n := len(j.findings); n == 0 || j.findings[n-1] != finding {
		j.findings = append(j.findings, finding)
	}
}
