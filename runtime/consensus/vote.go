package consensus

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/words"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
)

// maxRead is how many bytes of a message count towards a match. A finding says
// what is wrong first, and how to mend it after.
const maxRead = 1000

// vote is one member's finding, with what it can be matched by. The lists are sorted sets.
type vote struct {
	runtime.Finding
	seat   int
	member string
	// path is cleaned and starts with a slash, and file is its last part.
	path, file string
	// terms are the stems of the words that carry meaning.
	terms []string
	// names are the identifiers in the message, and cited the files in it or in Path.
	names, cited []string
	// labels are those of requirements and advisories, such as "REQ-004".
	labels                      []string
	causes, symptoms, omissions []string
}

var (
	filePattern  = lazy.Regexp(`[\w-]+(?:\.test|\.spec)?\.(?:go|[cm]?[jt]sx?|py|rb|rs|java|kt|cs|php|swift|c|h|cc|cpp|sql|sh|md|ya?ml|toml|tf|vue|html|css)\b`)
	labelPattern = lazy.Regexp(`\b(?:REQ|AC|CVE)-?\d[\d-]*`)
	// namePattern finds `quoted`, called(), camelCase and snake_case names, and /routes.
	namePattern = lazy.Regexp("`[^`]{1,60}`" + `|\w+\(|\w*[a-z][A-Z]\w*|\w+_\w+|\s/[\w/-]+`)
)

func readVote(seat int, member string, finding runtime.Finding) *vote {
	v := &vote{Finding: finding, seat: seat, member: member}
	message := finding.Message[:min(len(finding.Message), maxRead)]
	v.cited = filePattern().FindAllString(strings.ToLower(message), -1)
	if clean := path.Clean("/" + strings.ReplaceAll(strings.ToLower(finding.Path), `\`, "/")); clean != "/" {
		v.path, v.file = clean, path.Base(clean)
		v.cited = append(v.cited, v.file)
	}
	message = filePattern().ReplaceAllString(message, " ")
	v.labels = labelPattern().FindAllString(message, -1)
	for _, code := range namePattern().FindAllString(message, -1) {
		for start, end := range words.Split(strings.ReplaceAll(code, "_", "0")) {
			v.names = append(v.names, strings.ToLower(strings.ReplaceAll(code[start:end], "_", "")))
		}
	}
	text := words.Read(message + ". " + ownType(finding.Type))
	v.causes, v.symptoms, v.omissions = kindsIn(text, causes), kindsIn(text, symptoms), kindsIn(text, omissions)
	for at := range text.Len() {
		if term, ok := termOf(text.Stem(at)); ok {
			v.terms = append(v.terms, term)
		}
	}
	for _, set := range []*[]string{&v.terms, &v.names, &v.cited, &v.labels, &v.causes, &v.symptoms, &v.omissions} {
		slices.Sort(*set)
		*set = slices.Compact(*set)
	}
	return v
}

// ownType returns a type that the member made up, such as "sql_injection", which says as much as its message.
func ownType(name string) string {
	if slices.Contains(Types, name) {
		return ""
	}
	return name[:min(len(name), maxRead)]
}
