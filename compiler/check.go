package compiler

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/lang"
)

// checkForm is what a check block is, whichever gate and tier runs it.
type checkForm struct {
	// builtin is nil for a command, and after an error.
	builtin *CheckSchema
	// settings holds the layers of each setting that count, with their schema attached.
	settings map[string][]*lang.Attr
	// runTime lists the attributes that are evaluated when the check runs.
	runTime []*lang.Attr
}

func (s scope) check(block *lang.Block) Check {
	check := Check{Name: block.Name, Once: s.flag(block.Attr("once"))}
	if form := s.formOf(block); form.builtin != nil {
		check.Builtin = s.builtin(block, form)
	} else {
		check.Command = s.command(block, "run")
	}
	return check
}

// formOf reports what is wrong with the block's set of attributes, on first use.
func (s scope) formOf(block *lang.Block) *checkForm {
	if form := s.checkForms[block]; form != nil {
		return form
	}
	s = scope{compiler: s.compiler}
	form := &checkForm{runTime: runTimeAttrsOf(block)}
	s.checkForms[block] = form
	switch run, use := block.Attr("run"), block.Attr("use"); {
	case block.Schema.Type == "use":
		if form.builtin = s.builtinSchema(block.Name, block.NameRange, true); form.builtin != nil {
			s.readSettings(block, form)
		}
	case run != nil && use != nil:
		s.errorf(use.NameRange, "Misplaced attribute", "%s has both \"run\" and \"use\". Keep one, or make two checks.", block.Address())
	case s.unreadable(use):
	case use != nil:
		if form.builtin = s.builtinSchema(s.str(use), use.Expr.Range(), false); form.builtin != nil {
			s.readSettings(block, form)
		}
	default:
		s.checkCommandAttrs(block)
	}
	return form
}

func (s scope) checkCommandAttrs(block *lang.Block) {
	doesSomething := block.Attr("run") != nil
	for _, attr := range block.Attrs {
		if attr.Schema == nil {
			diag, meant := block.RefuseAttr(attr)
			s.report(diag)
			if meant != nil && meant.Name == "use" && !doesSomething {
				return // the rest may be its settings
			}
			doesSomething = doesSomething || meant != nil && meant.Name == "run"
		}
	}
	if !doesSomething {
		s.errorf(block.DefRange, "Check does nothing", "%s needs \"run\", which is a command, or \"use\", which names a built-in check.", block.Address())
	}
}

// builtinSchema finds a built-in check or step, and returns nil after an error.
func (s scope) builtinSchema(kind string, at hcl.Range, step bool) *CheckSchema {
	var kinds []string
	for i, schema := range s.catalog.Checks {
		if schema.Step != step {
			continue
		}
		if kinds = append(kinds, schema.Kind); schema.Kind == kind {
			return &s.catalog.Checks[i]
		}
	}
	s.errorf(at, "Unknown built-in "+builtinNoun(step), "There is no built-in %s called %q. %s", builtinNoun(step), kind, lang.Suggest(kind, kinds))
	return nil
}

func builtinNoun(step bool) string {
	if step {
		return "step"
	}
	return "check"
}

func (s scope) readSettings(block *lang.Block, form *checkForm) {
	if env := block.Attr("env"); env != nil && env.Schema != nil {
		s.errorf(env.NameRange, "Misplaced attribute", "\"env\" is only for a check with \"run\". Remove it.")
	}
	s.checkSettingNames(block, fmt.Sprintf("The built-in %s %q", builtinNoun(form.builtin.Step), form.builtin.Kind), form.builtin.Settings)
	form.settings = map[string][]*lang.Attr{}
	for _, setting := range form.builtin.Settings {
		layers := block.Attr(setting.Name).History()
		if !setting.Type.Value.IsMapType() { // only maps merge
			layers = layers[max(0, len(layers)-1):]
		}
		for i, layer := range layers {
			typed := *layer
			typed.Schema = &setting
			layers[i] = &typed
		}
		if form.settings[setting.Name] = layers; setting.RunTime {
			form.runTime = append(form.runTime, layers...)
		}
	}
}
