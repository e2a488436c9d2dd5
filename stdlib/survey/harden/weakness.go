package harden

import "github.com/conductor/conductor/runtime"

// weakness is a kind of dangerous call, in any language. A scanner finds the call,
// which is often harmless. It blocks only where the code around it shows the danger.
type weakness struct {
	what, remedy string
	// weigh is nil for one that never blocks.
	weigh func(evidence) runtime.Severity
}

// The types of finding, which are also the ids of the rules in javascript.yml.
const (
	sqlInjection     = "sql_injection"
	commandInjection = "command_injection"
	codeInjection    = "code_injection"
	deserialization  = "unsafe_deserialization"
	crossSiteScript  = "cross_site_scripting"
	pathTraversal    = "path_traversal"
	weakHash         = "weak_hash"
	weakCipher       = "weak_cipher"
	unverifiedPeer   = "unverified_peer"
	debugServer      = "debug_server"
)

func weaknessOf(kind string) weakness {
	// Data from a request makes any of these critical.
	injection := func(blocks func(evidence) bool) func(evidence) runtime.Severity {
		return func(e evidence) runtime.Severity {
			if e.fromRequest() {
				return runtime.Critical
			}
			return highIf(blocks(e))
		}
	}
	never := func(evidence) bool { return false }
	unlessOptional := func(e evidence) runtime.Severity { return highIf(!e.conditional()) }
	switch kind {
	case sqlInjection:
		return weakness{"SQL is built from strings", "Pass values as parameters, and choose names from a fixed list", func(e evidence) runtime.Severity {
			if !e.splicesValue() {
				return runtime.Medium
			}
			return injection(func(e evidence) bool { return e.fromCaller })(e)
		}}
	case commandInjection:
		return weakness{"A shell runs a command that is not constant", "Start the program with a list of arguments, and no shell", injection(evidence.splicesCommand)}
	case codeInjection:
		return weakness{"Text that is not constant is run as code", "Parse the data instead", injection(never)}
	case deserialization:
		return weakness{"Data is loaded in a way that can run code", "Use a loader that builds only plain values, such as JSON or yaml.safe_load", injection(evidence.unsafeYAML)}
	case crossSiteScript:
		return weakness{"Text that is not constant is put in a page unescaped", "Escape it, or set it as text", injection(never)}
	case pathTraversal:
		return weakness{"An archive's names decide where files are written", "Refuse names that leave the folder", nil}
	case weakHash:
		return weakness{
			"MD5 or SHA-1 is used", "Use argon2, scrypt or bcrypt for passwords and SHA-256 for the rest, and migrate the values that are stored",
			func(e evidence) runtime.Severity { return highIf(e.hashesPassword()) },
		}
	case weakCipher:
		return weakness{"A broken cipher, mode or key size is used", "Use AES-GCM or ChaCha20-Poly1305, and RSA keys of 2048 bits or more", unlessOptional}
	case unverifiedPeer:
		return weakness{"The peer's certificate or host key is not verified", "Verify it; for a private one, trust its authority", unlessOptional}
	case debugServer:
		return weakness{"The debugger is served, and runs any code that it is sent", "Turn it on from the environment, for development only", unlessOptional}
	}
	return weakness{}
}

func highIf(shown bool) runtime.Severity {
	if shown {
		return runtime.High
	}
	return runtime.Medium
}
