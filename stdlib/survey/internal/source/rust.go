package source

import (
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// CargoManifest at a project's root says that cargo can answer for its Rust.
const CargoManifest = "Cargo.toml"

var rustRead = lazy.Regexp(`//.*|\benv::var(?:_os)?\(\s*"(\w+)"\s*\)\s*(?:\?|\.(?:unwrap|expect)\()`)

// parseRust finds only the environment variables that the code stops without. The rest
// is for the compiler to say.
func (f *File) parseRust() {
	code, _, _ := strings.Cut(f.Text, "#[cfg(test)]\nmod ")
	if f.Name() == "build.rs" || !strings.Contains(code, "env::var") { // cargo sets a build script's
		return
	}
	for _, match := range rustRead().FindAllStringSubmatchIndex(code, -1) {
		if start, end := match[2], match[3]; start >= 0 && !strings.HasPrefix(code[start:end], "CARGO") {
			f.Variables = append(f.Variables, Variable{Name: code[start:end], Offset: start, Use: Required})
		}
	}
}
