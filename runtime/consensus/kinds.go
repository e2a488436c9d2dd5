package consensus

import "github.com/conductor/conductor/compiler/words"

// Each entry of these lists has the phrases that reviewers use for one kind of finding.

// causes say what is wrong. Two findings with one cause in one place are likely the same.
var causes = []string{
	"sql ... injection, sqli, parameterized|parameterised|prepared|bound query|statement|parameter, concatenated|interpolated|formatted|spliced ... sql|query, sql|query ... concatenation|interpolation|sprintf|concatenated|unescaped|unsanitized, input ... sql",
	"command|shell injection, shell true, sh c, shell metacharacter, arbitrary command, passed|interpolated|reaches ... shell, script injection",
	"xss, cross site scripting, innerhtml, dangerouslysetinnerhtml, unescaped, script|html injection, inject ... script|html|markup, without|not|no ... escaping",
	"csrf, xsrf, request forgery, cross site request|post|form",
	"ssrf, server side request, internal host|address|service|network",
	"traversal, zip slip, etc passwd, escape|outside ... directory|folder|root, arbitrary file",
	"open redirect, redirect ... arbitrary|attacker|external|any",
	"unauthenticated, anonymous, without|no|missing|lacks|skips|bypasses ... authentication|auth|login, not ... authenticated, auth middleware, not require authentication|login",
	"idor, authorization, ownership, access control, privilege, belongs to, another|other|any user|tenant|customer, permission|role|owner check, not scoped, anyone ... read|edit|delete|access",
	"hardcoded|committed|embedded ... secret|key|password|credential|token, hard coded ... secret|key|password|credential|token, secret|key|password|credential|token ... hardcoded|committed|source|repository|repo|literal",
	"secret|password|token|credential|pii|email|card|header ... logged, logs|logging ... secret|password|token|credential|pii|email|card|header, redact, written|printed ... log, is|are logged, leaks ... logs",
	"md5, sha1, weak|fast|broken ... hash|cipher, bcrypt, argon2, unsalted, ecb",
	"math rand|random, predictable, guessable, csprng, cryptographically, predict, random choice|randint",
	"timing, constant time, compare digest",
	"rate limit, throttle, brute force, lockout, unlimited attempt|guess",
	"off by one, out of bounds|range, indexerror, past the end, last element|item|page|row, one too many|few, boundary, plus one, inclusive|exclusive",
	"overflow, wraps around, strcpy",
	"division|divide ... zero, zerodivisionerror, divides ... ... zero",
	"race, racy, toctou, concurrent|concurrently, unsynchronized, without ... lock|mutex, read|write lock, rlock, thread safe, not atomic, simultaneous, synchronization, same time, with a mutex",
	"deadlock, lock order, unlock, lock|mutex ... released|held|locked",
	"leak ... handle|descriptor|connection|goroutine|socket|memory|listener, resource|handle|descriptor|connection|goroutine|socket|memory|listener ... leak, never|not|without ... closed|released|cleared|stopped, unclosed, missing|defer ... close",
	"error|err|exception|failure|result ... ignored|discarded|swallowed|unchecked|dropped|unhandled|lost, ignored|discarded|swallowed|unchecked|dropped|unhandled ... error|err|exception|failure|rejection, error|failure ... not|never checked|handled, not|never check|handle ... error|failure, error|failure ... is|are|gets ignored|discarded|swallowed|dropped, silently ignored|discarded|swallowed, unhandled, no|missing|without ... catch, no|missing|without error handling|check, empty catch, bare except",
	"not|never|missing|without ... await, floating promise, unawaited",
	"timeout, deadline, hang, block|wait forever|indefinitely",
	"infinite|endless loop|recursion, never terminates|ends|exits, loops|retries|spins forever|indefinitely",
	"n 1, query ... loop, query per|each, per row|item query, round trip",
	"quadratic, o n, nested loop, linear scan|search",
	"unbounded, without bound|limit, no ... cap|eviction|pagination, no limit, memory leak|grows, whole|entire ... memory, size limit, oom, exhaust memory, unlimited, no upper bound",
	"missing|no|without|add|needs ... index, table|sequential scan, unindexed",
	"transaction, transactional, rollback, partial write|update|state, half written|applied",
	"idempotent|idempotency, twice, double charge, duplicate charge|payment|order|row|record, second time, redelivery|redeliver, duplicate event",
	"float|floating, rounding, precision, integer division, fractional, truncated",
	"timezone, time zone, utc, dst, local time, naive datetime",
	"stale, invalidate, invalidation, dependency array",
	"asserts nothing, no|without|weak ... assertion, cannot fail, always passes, never asserts, tautological",
	"flaky, sleep",
	"breaking change, backward|backwards, breaks ... client|caller|consumer",
	"expiry|expiration|expired|exp, expire, valid forever",
	"tls, insecureskipverify, certificate, verify false, mitm",
	"cors, allow origin",
	"httponly, samesite, secure flag|attribute",
	"pickle, deserialization|deserialize, eval",
	"stack trace, traceback, internal ... detail",
	"enumeration|enumerate, reveals ... registered|exists",
	"world readable|writable, 0666|0777|666|777, file mode|permission",
	"reserved for, human approval, delegation, person s approval",
	"accessibility|accessible, aria, screen reader, alt text|attribute",
	"event loop, synchronous, blocking call|io|read, main|ui thread",
	"cancellation|cancel, ctx done",
	"reuse|reused, replay, single use",
	"double free, use after free, freed again|twice, dangling",
	"mutate|mutation, in place, mutable default",
	"plaintext|cleartext, unencrypted, unhashed, store a hash",
	"signature, forged",
	"as root, root privilege|user",
	"pin|unpinned, latest tag",
	"irreversible, reverse operation|migration, downgrade, rolled back",
	"mass assignment, permit, overposting",
	"redos, backtracking",
	"backoff, retry storm, jitter",
	"encoding, utf, unicode, multibyte",
	"case sensitive|insensitive, lowercase",
	"magic number|string, named constant",
	"pagination|paginated, first page, next cursor",
	"inverted, negated, reversed, swapped, wrong way",
}

// symptoms fit many defects, so they say less if they agree and nothing if they differ.
var symptoms = []string{
	"todo, stub, placeholder, unimplemented, not|never ... implemented",
	"unused, dead code, unreachable, never used|called|read",
	"duplicated, duplication, copy paste|of, copied",
	"validation, unvalidated, not|never|without ... validated|sanitized, unsanitized, accepts ... negative|empty|any|arbitrary, negative amount|value|quantity|number, should reject",
	"nil, null, nullpointerexception, npe, nonetype, undefined, is|be|returns none, typeerror, attributeerror, dereference",
	"no|missing|without|not|never ... logging",
	"unwrap, crash, panic, throws ... exception",
}

// omissions are about tests or docs, and so never the same as a finding about the code itself.
var omissions = []string{
	"untested, no|missing|lacks|without ... test|coverage, not|never ... tested|covered|exercised, test ... covers|exercises, nothing tests|covers|exercises, add ... test",
	"undocumented, readme, docs, documentation, docstring, changelog, not ... documented",
}

// kindsIn returns the entries of a list of which the text has a phrase.
func kindsIn(text *words.Text, list []string) (kinds []string) {
	for _, kind := range list {
		if holdsAny(text, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func holdsAny(text *words.Text, phrases string) bool {
	for phrase := range words.Phrases(phrases) {
		for range text.Find(phrase) {
			return true
		}
	}
	return false
}
