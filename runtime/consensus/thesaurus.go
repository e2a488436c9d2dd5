package consensus

import (
	"strings"
	"sync"

	"github.com/conductor/conductor/compiler/words"
)

// synonyms has one set of words a line.
const synonyms = `
error err exception failure fail
nil null none undefined
check validate validation verify verification unchecked unvalidated sanitize unsanitized
ignore discard swallow drop
crash panic throw raise
secret credential
password passwd
parameter param argument arg
response resp res
database db
configuration config setting
function func method
directory folder dir
authentication auth authenticate unauthenticated
authorization authorize permission
delete remove deletion removal
limit cap bound unbounded unlimited
concatenate concatenation interpolate interpolation
endpoint route handler
concurrent concurrently simultaneous parallel
lock mutex
expire expiry expiration
compare comparison
inject injection
evict eviction
tax vat
context ctx
person human
wrong incorrect`

// filler words say nothing of which defect is meant.
const filler = `a an the this that these those it its is are was were be been being has have had do does did doesn don isn aren t s
can cannot could may might must should shall will would and or but so if then than as because since when while where which who what
in on at to of for from by with without into onto via through over under up out off about after before
no not never missing lacks any all every each some only also just still even there here they their them you we
use make get let allow cause lead mean result instead directly currently possible potential potentially likely
issue problem bug code line file fix consider add need e g i new now req
test untested cover coverage case document docs documentation undocumented mention implement unused`

// vocabulary maps a stem to the first of its synonyms, or to nothing for filler.
var vocabulary = sync.OnceValue(func() map[string]string {
	terms := map[string]string{}
	for word := range strings.FieldsSeq(filler) {
		terms[words.Stem(word)] = ""
	}
	for line := range strings.Lines(synonyms) {
		set := strings.Fields(line)
		for _, word := range set {
			terms[words.Stem(word)] = words.Stem(set[0])
		}
	}
	return terms
})

// termOf keeps the start of a long word, which it shares with those derived from it: "deploy" and "deployment".
func termOf(stem string) (term string, ok bool) {
	const kept = 6
	term, listed := vocabulary()[stem]
	if !listed {
		term = stem
	}
	return term[:min(len(term), kept)], term != ""
}
