package lang

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var directives = []string{"import", "override"}

// Load reads the layers, the root files, and all that they import or name in file().
// The policy's Sources are always set, so that diagnostics can show their lines. Its
// Root is nil when a policy file could not be read or parsed: the declarations
// are then too incomplete to check.
func (layers Layers) Load(roots []string, resolver Resolver) (*Policy, hcl.Diagnostics) {
	root := &Block{Schema: Language}
	l := &loader{
		resolver:  resolver,
		sources:   &Sources{Layers: Layers{Global: layers.Global, Notes: layers.Notes}, Roots: roots, Modules: map[string][]string{}, Files: map[string]string{}},
		top:       newNamespace(root, 1),
		loaded:    map[string]bool{},
		doubted:   map[hcl.Range]bool{},
		templates: map[string]hclsyntax.Expression{},
	}
	policy := &Policy{Sources: l.sources, modules: map[string]*Module{}}
	l.policy = policy
	defer l.concealCredentials()
	l.cache = layers.Cache
	l.loadGlobal(layers.Global)
	l.loadLayer(roots, nil).Project = true
	for _, name := range layers.Notes {
		l.mustRead(name, nil)
	}
	if len(l.unreadable) > 0 {
		SortDiagnostics(l.unreadable)
		return policy, l.unreadable
	}
	l.requireAttrs(root)
	l.refuseStrayBefore(root)
	l.refuseWrittenSecrets(root)
	policy.Root, policy.Given = root, l.assign(layers.Inputs)
	policy.Partial, policy.doubted = l.partial, l.doubted
	SortDiagnostics(l.diags)
	return policy, l.diags
}

type loader struct {
	resolver  Resolver
	sources   *Sources
	policy    *Policy
	top       namespace
	loaded    map[string]bool
	templates map[string]hclsyntax.Expression
	overrides int
	// partial and doubted are as in Policy.
	partial bool
	doubted map[hcl.Range]bool
	// inGlobal is set while the global policy is loaded, and waiting holds its
	// overrides of what no layer has declared yet.
	inGlobal bool
	waiting  []*hclsyntax.Block
	// globalDefault is the default executor, if the global policy has set it.
	globalDefault *Block
	cache         *ParseCache
	// size and tokens are what the files read so far have used of the limits.
	size, tokens int
	diags        hcl.Diagnostics
	// unreadable holds the errors that leave declarations out. They are reported
	// alone, since most other errors would only be their echoes.
	unreadable hcl.Diagnostics
}

func (l *loader) errorf(subject hcl.Range, summary, format string, args ...any) {
	l.diags = append(l.diags, Errorf(subject, summary, format, args...))
}

// loadLayer loads what the files import, then their declarations, then their
// overrides, so the order of blocks and files within a layer does not matter.
func (l *loader) loadLayer(names []string, importedAt *hcl.Range) *Module {
	module := l.newModule(names)
	var blocks []*hclsyntax.Block
	for _, body := range l.parse(names, importedAt) {
		l.decodeAttrs(&Block{Schema: Language}, body)
		blocks = append(blocks, body.Blocks...)
	}
	for _, block := range blocks {
		if block.Type == "import" {
			module.imported = append(module.imported, l.loadImport(block)...)
		}
	}
	for _, block := range blocks {
		if slices.Contains(directives, block.Type) {
			continue
		}
		if decoded := l.decodeBlock(block, Language); decoded != nil {
			l.dropGlobalDefault(decoded)
			l.declare(l.top, decoded)
		}
	}
	for _, block := range blocks {
		if block.Type == "override" && !l.postpone(block) {
			l.override(block)
		}
	}
	return module
}

var importBlock = &BlockSchema{Type: "import", Named: true, FreeName: true}

// loadImport returns the files that the import names.
func (l *loader) loadImport(syntax *hclsyntax.Block) []string {
	if len(syntax.Labels) == 0 {
		l.unreadable = append(l.unreadable, Errorf(syntax.DefRange(), "Missing name", "What to import is the block's label. %s", importAdvice))
		return nil
	}
	block := l.decodeLabelled(syntax, importBlock, 0)
	name, err := importName(block.DefRange.Filename, block.Name)
	var files []string
	if err == nil {
		files, err = l.resolver.Module(name)
	}
	if err != nil {
		l.unreadable = append(l.unreadable, Errorf(block.NameRange, "Cannot import", "%s", sentence(err)))
		return nil
	}
	l.sources.Modules[name] = files
	known := len(l.diags)
	l.loadLayer(files, &block.NameRange)
	if strings.HasPrefix(name, StdPrefix) || strings.HasPrefix(name, CopiesFolder+"/") {
		if clash := l.diags[known:]; len(clash) > 0 && clash[0].Summary == "Duplicate name" {
			what, _, _ := strings.Cut(clash[0].Detail, ". ")
			l.unreadable = append(l.unreadable, Errorf(block.NameRange, "Cannot import", "%s clashes with an earlier import: %s. Keep one of the two.", name, what))
		}
		l.applyWaiting()
	}
	return files
}

// sentence ends an error's text as the detail of a diagnostic.
func sentence(err error) string {
	text := err.Error()
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}
