package limit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/stdlib/survey"
)

func TestExpressions(t *testing.T) {
	strict, choosing := rules{deny: []string{"GPL"}, rejectDual: true}, rules{deny: []string{"GPL"}}
	listed := rules{allow: []string{"MIT", "BSD"}, rejectDual: true}
	for licence, want := range map[string]string{ // under strict, choosing and listed
		"MIT":                               "ok ok ok",
		"GPL-2.0-only":                      "high high high",
		"GPL-2.0+":                          "high high high",
		"GPLv3":                             "high high high",
		"LGPL-2.1-only":                     "ok ok high",
		"(MIT OR GPL-3.0-or-later)":         "high ok high",
		"MIT OR Apache-2.0":                 "ok ok ok",
		"MIT AND GPL-2.0-only":              "high high high",
		"BSD-3-Clause AND (MIT OR GPL-2.0)": "high ok high",
		"GPL-2.0-only OR GPL-3.0-only":      "high high high",
		"MIT or GPLv2":                      "high high high",
		"SEE LICENSE IN terms.txt":          "medium medium high",
		"":                                  "medium medium high",
		"((":                                "medium medium high",
		"GPL-2.0-only WITH Classpath-exception-2.0": "high high high",
	} {
		var got []string
		for _, r := range []rules{strict, choosing, listed} {
			if finding, found := r.judge(dependency{name: "a", licence: declared(licence)}); found {
				got = append(got, string(finding.Severity))
			} else {
				got = append(got, "ok")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %s, want %s", licence, got, want)
		}
	}
}

const (
	gplTitle = "  GNU GENERAL PUBLIC LICENSE\r\n   Version 3, 29 June 2007\r\n"
	mplTitle = "Mozilla Public License Version 2.0\nIt names the GNU General Public License, Version 2.0.\n"
)

func TestEachEcosystemIsFollowed(t *testing.T) {
	goModule := func(name, licence string) map[string]string {
		return map[string]string{name + "/go.mod": "module example.com/" + name + "\n", name + "/a.go": "package " + name + "\n", name + "/COPYING": licence}
	}
	const site = ".venv/lib/python3.12/site-packages/"
	for name, c := range map[string]struct {
		files []map[string]string
		want  []string
	}{
		"go": {[]map[string]string{goModule("free", gplTitle), goModule("weak", mplTitle), goModule("unused", gplTitle), {
			"go.mod": "module m\ngo 1.22\nrequire (\nexample.com/free v1.0.0\nexample.com/weak v1.0.0\nexample.com/unused v1.0.0\n)\n" +
				"replace (\nexample.com/free => ./free\nexample.com/weak => ./weak\nexample.com/unused => ./unused\n)\n",
			"a.go": "package m\nimport _ \"example.com/weak\"\n", "a_windows.go": "package m\nimport _ \"example.com/free\"\n",
		}}, []string{"fail", "high go.mod example.com/free is under GPL-3.0, which is refused."}},
		"npm lock": {[]map[string]string{{
			"package.json": `{"dependencies": {"a": "1"}}`,
			"package-lock.json": `{"packages": {"": {"dependencies": {"a": "1"}}, "node_modules/a": {"license": "MIT"}, "node_modules/tool": {"license": "GPL-3.0", "dev": true},
				"node_modules/a/node_modules/@x/b": {"license": "AGPL-3.0-only"}, "node_modules/bare": {}}}`,
		}}, []string{"fail", "high package.json @x/b is under AGPL-3.0-only, which is refused.", "medium package.json The licence of bare is unknown."}},
		"npm lock that lags": {[]map[string]string{{"package.json": `{"dependencies": {"a": "1"}}`, "package-lock.json": `{"packages": {"": {}}}`}}, []string{"not_checked"}},
		"node_modules": {[]map[string]string{{
			"package.json":                `{"dependencies": {"a": "1"}, "devDependencies": {"tool": "1"}, "optionalDependencies": {"mac": "1"}}`,
			"node_modules/a/package.json": `{"license": "ISC", "dependencies": {"b": "1"}}`,
			"node_modules/b/package.json": `{"licenses": [{"type": "MIT"}, {"type": "GPL-2.0"}], "dependencies": {"a": "1"}}`,
		}}, []string{"fail", "high package.json b is under MIT OR GPL-2.0, and a choice that includes a refused licence is refused too."}},
		"python": {[]map[string]string{{
			"pyproject.toml":                      "[project]\ndependencies = ['Web.Kit[fast] >= 1', \"win; os_name == 'nt'\"]\n",
			site + "web_kit-1.dist-info/METADATA": "Name: web-kit\nLicense-Expression: MIT\nRequires-Dist: speed (>=1) ; extra == 'fast'\nRequires-Dist: docs; extra == \"docs\"\nRequires-Dist: bare\n\nText",
			site + "speed-1.dist-info/METADATA":   "Name: speed\nClassifier: License :: OSI Approved :: GNU General Public License v2 (GPLv2)\n",
			site + "docs-1.dist-info/METADATA":    "Name: docs\nLicense: GPL\n",
			site + "bare-1.dist-info/METADATA":    "Name: bare\n", site + "bare-1.dist-info/licenses/LICENSE": mplTitle,
		}}, []string{"fail", "high pyproject.toml speed is under GPL-2.0, which is refused."}},
		"python not installed": {[]map[string]string{{"requirements.txt": "-r base.txt\n", "base.txt": "absent==1 \\\n  --hash=sha256:00\n", site + ".keep": ""}}, []string{"not_checked"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, files := range c.files {
				for name, text := range files {
					if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)); err != nil {
						t.Fatal(err)
					}
				}
			}
			p, err := survey.Folder{Dir: dir, Owner: "test"}.Open(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer p.Close()
			check := rules{deny: []string{"GPL", "AGPL"}, rejectDual: true}.check
			o := survey.Examine(t.Context(), p, []survey.Domain{{Check: check}}, nil).Domains[0]
			got := []string{string(o.Status)}
			for _, finding := range o.Findings {
				got = append(got, fmt.Sprintf("%s %s %s", finding.Severity, finding.Path, finding.Message))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s\n%s", cmp.Diff(c.want, got), o.Reason)
			}
		})
	}
}
