package limit

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"

	"github.com/conductor/conductor/lang/lazy"
)

// longestExpression bounds the work of expanding one.
const longestExpression = 200

var gnuName = lazy.Regexp(`(?i)\b([AL]?GPL)(?:[ -]?v? ?([23](?:\.[01])?))?`)

// declared turns what a package's metadata says into an SPDX expression, or "".
func declared(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > longestExpression {
		return allOf(idsIn(text))
	} else if _, err := spdxexp.ExtractLicenses(text); err == nil {
		return text
	}
	if gnu := gnuName().FindStringSubmatch(text); gnu != nil {
		family, version := strings.ToUpper(gnu[1]), gnu[2]
		switch {
		case version == "" || family == "AGPL":
			return map[string]string{"GPL": "GPL-1.0-or-later", "LGPL": "LGPL-2.0-or-later", "AGPL": "AGPL-3.0"}[family]
		case len(version) == 1 || family == "GPL":
			version = version[:1] + ".0"
		}
		return family + "-" + version
	}
	// Of Python's classifiers, those that name one licence.
	return map[string]string{
		"MIT License": "MIT", "ISC License (ISCL)": "ISC", "Apache Software License": "Apache-2.0", "Apache 2.0": "Apache-2.0", "Apache License 2.0": "Apache-2.0",
		"Mozilla Public License 2.0 (MPL 2.0)": "MPL-2.0", "Python Software Foundation License": "PSF-2.0", "The Unlicense (Unlicense)": "Unlicense",
		"GNU Affero General Public License v3": "AGPL-3.0",
	}[text]
}

// allOf takes several texts to apply at once, since nothing in them says that there is
// a choice. The LGPL is written as an addition to the GPL, and comes with its text.
func allOf(ids []string) string {
	if slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, "LGPL-3") }) {
		ids = slices.DeleteFunc(ids, func(id string) bool { return strings.HasPrefix(id, "GPL-3") })
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(ids))), " AND ")
}

// inFolder reads the licence files of an installed package.
func inFolder(dir string) string {
	fsys := os.DirFS(dir)
	var ids []string
	for _, folder := range []string{".", "licenses"} {
		entries, _ := fs.ReadDir(fsys, folder) // with none, the licence is unknown
		for _, entry := range entries {
			name := strings.ToUpper(entry.Name())
			if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 || path.Ext(name) == ".GO" || strings.Contains(name, "THIRD") {
				continue
			}
			if strings.Contains(name, "LICENSE") || strings.Contains(name, "LICENCE") || strings.HasPrefix(name, "COPYING") {
				text, _ := fs.ReadFile(fsys, path.Join(folder, entry.Name()))
				ids = append(ids, idsIn(string(text))...)
			}
		}
	}
	return allOf(ids)
}
