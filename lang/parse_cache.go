package lang

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ParseCache keeps the latest syntax of each file, for an editor that loads a policy at
// every keystroke. The policies share it, so only the last one loaded may be compiled.
type ParseCache struct{ files sync.Map }

type parsedFile struct {
	text string
	body *hclsyntax.Body
	// calls has each function call as it was written, since pinning rewrites some.
	calls map[*hclsyntax.FunctionCallExpr]hclsyntax.FunctionCallExpr
}

// parse is parseScanned. A nil cache keeps nothing.
func (c *ParseCache) parse(name string, scanned *scanner) (*hclsyntax.Body, hcl.Diagnostics) {
	if c == nil || scanned.excess != nil {
		return parseScanned(name, scanned)
	}
	kept, _ := c.files.Load(name)
	file, ok := kept.(*parsedFile)
	if !ok || file.text != scanned.text {
		body, diags := parseScanned(name, scanned)
		if body == nil {
			return nil, diags
		}
		file = &parsedFile{scanned.text, body, map[*hclsyntax.FunctionCallExpr]hclsyntax.FunctionCallExpr{}}
		_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
				file.calls[call] = *call
			}
			return nil
		})
		c.files.Store(name, file)
	}
	for call, written := range file.calls {
		*call = written
		call.Args = slices.Clone(written.Args)
	}
	return file.body, nil
}
