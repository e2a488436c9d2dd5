package detect

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// makeRule matches "targets: prerequisites", but no recipe, comment or assignment.
var makeRule = lazy.Regexp(`(?m)^([^\t\n#:=][^\n#:=]*)::?([^\n#:=;]*)(?:[#;].*)?$`)

func detectMake(project tree) (stack, bool) {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} { // make's own order
		if !project.has(name) {
			continue
		}
		declared, phony := testTarget(project.read(name))
		if !declared {
			return stack{}, false
		}
		// Beside a folder called test, make would call the target up to date
		// and succeed without running it.
		if !phony && project.has("test") {
			return stack{name: "make", test: "make -B test"}, true
		}
		return stack{name: "make", test: "make test"}, true
	}
	return stack{}, false
}

func testTarget(makefile string) (declared, phony bool) {
	joined := strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(makefile)
	for _, rule := range makeRule().FindAllStringSubmatch(joined, -1) {
		targets, prerequisites := strings.Fields(rule[1]), strings.Fields(rule[2])
		declared = declared || slices.Contains(targets, "test")
		phony = phony || slices.Contains(targets, ".PHONY") && slices.Contains(prerequisites, "test")
	}
	return declared, phony
}
