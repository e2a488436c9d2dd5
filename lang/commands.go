package lang

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Commands are the shell commands that an agent proposes for a repository.
type Commands struct {
	Setup string `json:"setup,omitempty"`
	Test  string `json:"test"`
	Start string `json:"start,omitempty"`
}

// WithCommands returns the sources with the commands written into the detected part
// of the named repository's block.
func (s *Sources) WithCommands(repo string, commands Commands) (*Sources, error) {
	file, diags := hclwrite.ParseConfig([]byte(s.Files[DetectedFile]), DetectedFile, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	block := file.Body().FirstMatchingBlock("repo", []string{repo})
	if block == nil {
		block = file.Body().FirstMatchingBlock("override", []string{"repo", repo})
	}
	if block == nil {
		return nil, errors.New("the policy has no place for proposed commands; write them in its repo block")
	}
	for _, attr := range [][2]string{{"setup", commands.Setup}, {"test", commands.Test}, {"start", commands.Start}} {
		if attr[1] != "" {
			block.Body().SetAttributeValue(attr[0], cty.StringVal(attr[1]))
		}
	}
	changed := *s
	changed.Files = maps.Clone(s.Files)
	changed.Files[DetectedFile] = string(file.Bytes())
	return &changed, nil
}

// Unwritten reports whether the project has no policy file, so that the detected part
// stands in for one.
func (s *Sources) Unwritten() bool { return slices.Equal(s.Roots, []string{DetectedFile}) }
