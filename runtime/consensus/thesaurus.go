package consensus

import (
	"strings"
	"sync"

	"github.com/conductor/conductor/compiler/words"
)

// defectKinds has, for each kind of defect, the phrases that reviewers use for it. There is room for 64.
var defectKinds = [...]string{
	"sql ... injection, sqli, parameterized|parameterised|prepared|bound query|statement|parameter, concatenated|interpolated|formatted|spliced ... sql|query, sql|query ... concatenation|interpolation|sprintf|concatenated|unescaped|unsanitized, input ... sql",
	"command|shell injection, shell true, sh c, shell metacharacter, arbitrary command, passed|interpolated|reaches ... shell",
	"xss, cross site scripting, innerhtml, dangerouslysetinnerhtml, unescaped, script|html injection, inject ... script|html|markup, without|not|no ... escaping",
	"csrf, xsrf, request forgery, cross site request|post|form",
	"ssrf, server side request, internal host|address|service|network",
	"traversal, zip slip, escape|outside ... directory|folder|root, arbitrary file",
	"open redirect, redirect ... arbitrary|attacker|external|any",
	"unauthenticated, anonymous, without|no|missing|lacks|skips|bypasses ... authentication|auth|login, not ... authenticated, auth middleware",
	"idor, authorization, ownership, access control, privilege, belongs to, another|other|any user|tenant|customer, permission|role|owner check",
	"hardcoded|committed|embedded ... secret|key|password|credential|token, hard coded ... secret|key|password|credential|token, secret|key|password|credential|token ... hardcoded|committed|source|repository|repo",
	"secret|password|token|credential|pii|email|card|header ... logged, logs|logging ... secret|password|token|credential|pii|email|card|header, redact",
	"md5, sha1, weak|fast|broken ... hash|cipher, bcrypt, argon2, unsalted, ecb",
	"math rand|random, predictable, guessable, csprng, cryptographically",
	"timing, constant time",
	"rate limit, throttle, brute force, lockout, unlimited attempt|guess",
	"validation, unvalidated, not|never|without ... validated|sanitized, unsanitized, accepts ... negative|empty|any|arbitrary",
	"nil, null, nullpointerexception, npe, nonetype, undefined, is|be|returns none",
	"off by one, out of bounds|range, indexerror, past the end, last element|item|page|row, one too many|few, boundary",
	"overflow, wraps around, truncate",
	"division|divide ... zero, zerodivisionerror",
	"race, racy, toctou, concurrent|concurrently, unsynchronized, mutex, without ... lock, thread safe, not atomic, simultaneous",
	"deadlock, lock order, never ... unlocked, lock|mutex ... released|held",
	"leak ... handle|descriptor|connection|goroutine|socket|memory|listener, resource|handle|descriptor|connection|goroutine|socket|memory|listener ... leak, never|not|without ... closed|released|cleared|stopped, unclosed, missing|defer ... close",
	"error|err|exception|failure|result ... ignored|discarded|swallowed|unchecked|dropped|unhandled|lost, ignored|discarded|swallowed|unchecked|dropped|unhandled ... error|err|exception|failure|rejection, error ... not|never checked|handled, empty catch, bare except",
	"not|never|missing|without ... await, floating promise, unawaited",
	"timeout, deadline, hang, block|wait forever|indefinitely",
	"infinite|endless loop|recursion, never terminates|ends|exits, loops|retries|spins forever|indefinitely",
	"n 1, query ... loop, query per|each, per row|item query, round trip",
	"quadratic, o n, nested loop, linear scan|search",
	"unbounded, without bound|limit, no ... cap|eviction|pagination, whole|entire ... memory, size limit, oom, exhaust memory",
	"missing|no|without|add|needs ... index, table|sequential scan, unindexed",
	"transaction, rollback, partial write|update|state, half written|applied",
	"idempotent|idempotency, twice, double charge, duplicate charge|payment|order|row|record",
	"float|floating, rounding, precision",
	"timezone, time zone, utc, dst, local time, naive datetime",
	"stale, invalidate, invalidation",
	"untested, no|missing|lacks|without ... test|coverage, not|never ... tested|covered|exercised, test ... covers|exercises, add ... test",
	"asserts nothing, no|without|weak ... assertion, cannot fail, always passes, never asserts, tautological",
	"flaky, sleep",
	"undocumented, readme, docs, documentation, docstring, changelog, not ... documented",
	"todo, stub, placeholder, unimplemented, not|never ... implemented",
	"unused, dead code, unreachable, never used|called|read",
	"duplicated, duplication, copy paste|of, copied",
	"breaking change, backward|backwards, breaks ... client|caller|consumer",
	"no|missing|without|not|never ... logging",
	"expiry|expiration|expired|exp",
	"tls, insecureskipverify, certificate, verify false, mitm",
	"cors, allow origin",
	"httponly, samesite, secure flag|attribute",
	"pickle, deserialization|deserialize, eval",
	"stack trace, traceback, internal ... detail, enumeration|enumerate",
	"accessibility|accessible, aria, screen reader, alt text|attribute",
}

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
request req
response resp res
database db
configuration config setting
function func method
directory folder dir
authentication auth authenticate unauthenticated
authorization authorize permission
delete remove deletion removal
limit cap bound unbounded unlimited
document docs documentation undocumented
test untested coverage
concatenate concatenation interpolate interpolation
endpoint route handler
concurrent concurrently simultaneous parallel
lock mutex
expire expiry expiration
compare comparison
inject injection
wrong incorrect`

// filler words say nothing of which defect is meant.
const filler = `a an the this that these those it its is are was were be been being has have had do does did doesn don isn aren t s
can cannot could may might must should shall will would and or but so if then than as because since when while where which who what
in on at to of for from by with without into onto via through over under up out off about after before
no not never missing lacks any all every each some only also just still even there here they their them you we
use make get let allow cause lead mean result instead directly currently possible potential potentially likely
issue problem bug code line file fix consider add need e g i new now`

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

func termOf(stem string) (term string, ok bool) {
	if term, listed := vocabulary()[stem]; listed {
		return term, term != ""
	}
	return stem, true
}

func kindsOf(text *words.Text) (kinds uint64) {
	for bit, list := range defectKinds {
		for phrase := range words.Phrases(list) {
			for range text.Find(phrase) {
				kinds |= 1 << bit
			}
		}
	}
	return kinds
}
