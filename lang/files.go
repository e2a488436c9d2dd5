package lang

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// parse parses, side by side, those of the files that no layer has loaded yet.
func (l *loader) parse(names []string, importedAt *hcl.Range) []*hclsyntax.Body {
	type parsed struct {
		name    string
		scanned *scanner
		body    *hclsyntax.Body
		diags   hcl.Diagnostics
		calls   []*hclsyntax.FunctionCallExpr
	}
	var files []*parsed
	for _, name := range names {
		if l.loaded[name] || l.tokens > MaxTokens {
			continue
		}
		l.loaded[name] = true
		text, ok := l.mustRead(name, importedAt)
		if !ok {
			continue
		}
		file := &parsed{name: name, scanned: scan(text, l.tokens)}
		l.tokens = file.scanned.tokens
		files = append(files, file)
	}
	// The longest go first, so that no worker is left with one while the others idle.
	queue := slices.SortedFunc(slices.Values(files), func(a, b *parsed) int { return len(b.scanned.text) - len(a.scanned.text) })
	// The parser needs a large stack, which a worker grows only once.
	var parsing sync.WaitGroup
	var next atomic.Int64
	for range min(len(files), runtime.GOMAXPROCS(0)) {
		parsing.Go(func() {
			for at := next.Add(1); at <= int64(len(files)); at = next.Add(1) {
				file := queue[at-1]
				if file.body, file.diags = l.cache.parse(file.name, file.scanned); file.body != nil {
					file.calls = fileCalls(file.body, file.scanned)
				}
			}
		})
	}
	parsing.Wait()

	var bodies []*hclsyntax.Body
	for _, file := range files {
		if file.diags.HasErrors() {
			l.unreadable = append(l.unreadable, file.diags...)
			continue
		}
		l.pinCalls(file.calls, file.scanned)
		bodies = append(bodies, file.body)
	}
	return bodies
}

// mustRead is read for a file without which the policy cannot be checked.
func (l *loader) mustRead(name string, namedAt *hcl.Range) (string, bool) {
	text, err := l.read(name, namedAt)
	if err != nil && !errors.Is(err, errPolicyFull) {
		l.unreadable = append(l.unreadable, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Cannot read policy file", Detail: sentence(err), Subject: namedAt})
	}
	return text, err == nil
}

// errPolicyFull means that the policy has passed a limit, which is reported once.
var errPolicyFull = errors.New("the policy is too large")

// read pins a file among the sources. namedAt is nil for a root file.
func (l *loader) read(name string, namedAt *hcl.Range) (string, error) {
	if text, ok := l.sources.Files[name]; ok {
		return text, nil
	}
	if l.size > MaxPolicySize {
		return "", errPolicyFull
	}
	data, err := l.resolver.ReadFile(name)
	if err != nil {
		return "", err
	}
	l.size += min(len(data), MaxFileSize)
	if l.size > MaxPolicySize || len(l.sources.Files) == MaxFiles {
		l.size = MaxPolicySize + 1
		l.unreadable = append(l.unreadable, &hcl.Diagnostic{
			Severity: hcl.DiagError, Summary: "Policy too large", Subject: namedAt,
			Detail: fmt.Sprintf("With %s the policy passes the limit of %d MiB, or of %d files. Let agents read large texts from the repository instead.", name, MaxPolicySize>>20, MaxFiles),
		})
		return "", errPolicyFull
	}
	if len(data) > MaxFileSize {
		return "", tooLarge(name)
	}
	text, err := DecodeText(data)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	case len(text) > MaxFileSize: // UTF-16 can grow, and the pinned text must load again
		return "", tooLarge(name)
	}
	l.sources.Files[name] = text
	return text, nil
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is over the limit of %d MiB for one file; split it", name, MaxFileSize>>20)
}

// fileCalls returns, in source order, the calls of file and templatefile beneath a node.
func fileCalls(root hclsyntax.Node, scanned *scanner) (calls []*hclsyntax.FunctionCallExpr) {
	if !scanned.callsFile {
		return nil
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "file" && len(call.Args) == 1 || call.Name == "templatefile" && len(call.Args) == 2) {
			calls = append(calls, call)
		}
		return nil
	})
	// The walk takes attributes in any order.
	slices.SortFunc(calls, func(a, b *hclsyntax.FunctionCallExpr) int { return a.NameRange.Start.Byte - b.NameRange.Start.Byte })
	return calls
}

// pinCalls pins what a text's functions will read. It replaces the path in each of its
// fileCalls with the file's name among the sources, so that evaluating the call needs no I/O.
func (l *loader) pinCalls(calls []*hclsyntax.FunctionCallExpr, scanned *scanner) {
	for _, call := range calls {
		name := l.pinFile(call.Args[0])
		if call.Args[0] = (&hclsyntax.LiteralValueExpr{Val: name, SrcRange: call.Args[0].Range()}); len(call.Args) == 2 {
			l.expandTemplate(call, name)
		}
	}
	if scanned.callsInstalled {
		_, _ = l.read(InstalledFile, nil) // a resolver without it has nothing installed
	}
}

// pinFile returns an unknown name after reporting an error.
func (l *loader) pinFile(argument hclsyntax.Expression) cty.Value {
	at := argument.Range()
	target, ok := PlainString(argument)
	if !ok {
		l.errorf(at, "Invalid file name", "The files of a policy are pinned before anything is evaluated, so write the path as a plain string.")
		return cty.UnknownVal(cty.String)
	}
	name, err := relativeTo(at.Filename, target)
	if err == nil {
		_, err = l.read(name, &at)
	}
	if err != nil {
		l.errorf(at, "Cannot read file", "%s The path starts at the folder of %s.", sentence(err), at.Filename)
		return cty.UnknownVal(cty.String)
	}
	return cty.StringVal(name)
}
