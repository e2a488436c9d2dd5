package survey

// The tools that domains run, at the versions that they are tested with.
var (
	Chromium = Tool{
		Name: "chromium", Aliases: []string{"chromium-browser", "google-chrome", "google-chrome-stable", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"},
		Manual: "install Chromium or Chrome, as with: apt-get install chromium",
	}

	Gosec      = Tool{Name: "gosec", Version: "2.30.0", Go: "github.com/securego/gosec/v2/cmd/gosec"}
	ASTGrep    = Tool{Name: "ast-grep", Version: "0.51.3", NPM: "@ast-grep/cli"}
	Ruff       = Tool{Name: "ruff", Version: "0.16.9", PyPI: "ruff", Conda: "ruff"}
	OSVScanner = Tool{Name: "osv-scanner", Version: "2.2.2", Go: "github.com/google/osv-scanner/v2/cmd/osv-scanner", Conda: "osv-scanner"}
)

// Tools lists them all.
func Tools() []Tool {
	return []Tool{Chromium, Gosec, ASTGrep, Ruff, OSVScanner}
}
