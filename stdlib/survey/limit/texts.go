package limit

import (
	"slices"
	"strings"
)

// signature is wording that only one licence has. A licence's name alone would not
// do: the MPL names three GNU licences, and the GPL names two.
type signature struct{ id, words string }

// texts has the common licences. Within a family, the first that matches holds.
var texts = [][]signature{
	{{"AGPL-3.0", "gnu affero general public license version 3 19 november 2007"}, {"AGPL-3.0", "under the terms of the gnu affero general public license"}},
	{
		{"GPL-3.0", "gnu general public license version 3 29 june 2007"},
		{"GPL-2.0", "gnu general public license version 2 june 1991"},
		{"GPL-1.0-or-later", "modify it under the terms of the gnu general public license"},
	},
	{
		{"LGPL-3.0", "gnu lesser general public license version 3 29 june 2007"},
		{"LGPL-2.1", "gnu lesser general public license version 2 1 february 1999"},
		{"LGPL-2.0", "gnu library general public license version 2 june 1991"},
		{"LGPL-2.0-or-later", "modify it under the terms of the gnu lesser general public license"},
	},
	{{"SSPL-1.0", "server side public license version 1 october 16 2018"}},
	{{"BUSL-1.1", "business source license 1 1"}},
	{{"Elastic-2.0", "you may not provide the software to third parties as a hosted or managed service"}},
	{{"MPL-2.0", "mozilla public license version 2 0"}, {"MPL-2.0", "terms of the mozilla public license v 2 0"}, {"MPL-1.1", "mozilla public license version 1 1"}},
	{{"EPL-2.0", "eclipse public license v 2 0"}, {"EPL-1.0", "eclipse public license v 1 0"}},
	{{"EUPL-1.2", "european union public licence v 1 2"}},
	{{"Apache-2.0", "apache license version 2 0"}},
	{{"MIT", "the above copyright notice and this permission notice shall be included in all copies or substantial portions"}},
	{{"ISC", "for any purpose with or without fee is hereby granted provided that the above copyright notice"}, {"0BSD", "for any purpose with or without fee is hereby granted the software"}},
	{
		{"Artistic-1.0", "the artistic license preamble"},
		{"BSD-4-Clause", "all advertising materials mentioning features or use of this software must display"},
		{"BSD-3-Clause", "be used to endorse or promote products derived from this software"},
		{"BSD-2-Clause", "redistributions in binary form must reproduce the above copyright notice"},
	},
	{{"Zlib", "altered source versions must be plainly marked as such"}},
	{{"BSL-1.0", "boost software license version 1 0"}},
	{{"PSF-2.0", "python software foundation license version 2"}},
	{{"Unlicense", "this is free and unencumbered software released into the public domain"}},
	{{"CC0-1.0", "cc0 1 0 universal"}},
	{{"BlueOak-1.0.0", "blue oak model license"}},
}

// idsIn returns the licences whose text is there, however it is wrapped or marked up.
func idsIn(text string) (ids []string) {
	words := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), " ")
	for _, family := range texts {
		if at := slices.IndexFunc(family, func(s signature) bool { return strings.Contains(words, s.words) }); at >= 0 {
			ids = append(ids, family[at].id)
		}
	}
	return ids
}
