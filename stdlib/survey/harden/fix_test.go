//go:build unix

package harden_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/conductor/conductor/stdlib/survey/harden"
)

func TestOnlyImportsWithNoEffectAreRemoved(t *testing.T) {
	t.Parallel()
	// An empty second text means that the file must stay as it is.
	cases := map[string][2]string{
		"plain.py":      {"\"\"\"Doc.\n\nimport re\n\"\"\"\nimport os\nimport sys\nfrom typing import Any, List\n\nx: Any = sys.argv\n", "\"\"\"Doc.\n\nimport re\n\"\"\"\nimport sys\nfrom typing import Any\n\nx: Any = sys.argv\n"},
		"windows.py":    {"\ufeffimport os\r\nimport sys\r\nsys.exit()", "\ufeffimport sys\r\nsys.exit()"},
		"effects.py":    {"import readline\nimport requests\nimport logging.handlers\nfrom . import signals\nx = 1\n"},
		"marked.py":     {"import os  # noqa\nimport re as re\nx = 1\n"},
		"template.py":   {"x = 1\nT = '''\nimport os\n'''\n"},
		"dynamic.py":    {"import math\nx = eval(input())\n"},
		"a/__init__.py": {"import os\nx = 1\n"},
		"compat.py":     {"from io import StringIO\nimport time\nx = 1\n"},
		"test_a.py":     {"from compat import (\n  StringIO,\n)\npatch('app.compat.time')\n"},

		"module.mjs": {"// Doc.\nimport fs from 'node:fs';\nimport { join, sep } from \"path\";\n\nexport default sep;\n", "// Doc.\nimport { sep } from \"path\";\n\nexport default sep;\n"},
		"common.js":  {"'use strict';\nconst os = require('os');\nconst { a } = require('./a');\nrun();\n", "'use strict';\nconst { a } = require('./a');\nrun();\n"},
		"effects.ts": {"import setup from './setup';\nimport 'node:fs';\nexport {};\n"},
		"last.ts":    {"import fs from 'node:fs';\nconst name = 1;\n"},
		"joined.js":  {"const a = require('a')\nconst os = require('os');\n(a || b)()\n"},
		"comment.js": {"run();\n/*\nconst os = require('os');\n*/\n"},
	}
	files := map[string]string{}
	for name, texts := range cases {
		files[name] = texts[0]
	}
	p := open(t, files)
	p.Test = []string{"true"}
	fixing, err := harden.FixSafely(t.Context(), p)
	must(t, err)
	same(t, len(fixing.Fixed), 6)
	for name, texts := range cases {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		must(t, err)
		same(t, name+"\n"+string(text), name+"\n"+cmp.Or(texts[1], texts[0]))
	}
	info, err := os.Stat(filepath.Join(p.Dir, "plain.py"))
	must(t, err)
	same(t, info.Mode()&0o100, 0o100)
}
