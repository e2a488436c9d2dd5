package compiler

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/shopspring/decimal"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// The methods here read one attribute each. They accept a nil attribute, and
// return a fallback for one that is absent or wrong, so that compiling goes on.

const (
	defaultTimeout      = time.Hour
	defaultStallTimeout = 20 * time.Minute
	// maxCount keeps the arithmetic on retries and cycles far from overflow.
	maxCount = 1_000_000
)

// sharedAttr is the outcome of checking an attribute that means the same to every
// step and, unless tier is set, in every tier.
type sharedAttr struct {
	deferred
	diags hcl.Diagnostics
	tier  *Tier
}

// deferredValue checks an attribute's expression against its type.
func (s scope) deferredValue(attr *lang.Attr) deferred {
	if attr == nil {
		return deferred{}
	}
	shared, ok := s.attrs[attr]
	if !ok || shared.tier != nil && shared.tier != s.tier {
		var tier *Tier
		perStep := false
		value, diags := s.checkAttr(attr, func(ref expr.Ref, at hcl.Range) (expr.Binding, *hcl.Diagnostic) {
			if ref.Root != "var" && ref.Root != "local" && ref.Root != "executor" {
				tier = s.tier
			}
			perStep = perStep || s.variesByStep(ref)
			return s.lookup(attr, ref, at)
		})
		if shared = (sharedAttr{value, diags, tier}); !perStep {
			s.attrs[attr] = shared
		}
	}
	s.report(shared.diags...)
	return shared.deferred
}

func (s scope) checkAttr(attr *lang.Attr, lookup func(expr.Ref, hcl.Range) (expr.Binding, *hcl.Diagnostic)) (deferred, hcl.Diagnostics) {
	checked, diags := expr.Check(attr.Expr, expr.Scope{Functions: s.functions, Budget: &s.expansion, Lookup: lookup})
	if diags.HasErrors() {
		return deferred{}, diags
	}
	result, at := deferred{checked: checked, attr: attr}, attr.Expr.Range()
	value, err := result.conform(checked.Value)
	if err != nil {
		return deferred{}, hcl.Diagnostics{lang.Errorf(at, "Wrong type", "The value of %q does not fit: %s.", attr.Name, err)}
	}
	if checked.Value, result.known = value, value.IsWhollyKnown(); !result.known {
		result.source = s.sourceAt(at.Filename, at.Start.Byte, at.End.Byte)
	} else if attr.Schema.Type.Value.Equals(lang.Strings.Value) && !value.IsNull() {
		result.words = stringsOf(value)
	}
	return result, nil
}

// nullable returns an unknown value unless ok is true.
func (s scope) nullable(attr *lang.Attr) (value cty.Value, ok bool) {
	given := s.deferredValue(attr)
	if !given.known {
		return cty.DynamicVal, false
	}
	if given.checked.Value.IsNull() && attr.Schema.Required && attr.Schema.Type != lang.AnyValue {
		s.errorf(attr.Expr.Range(), "Wrong type", "%q must be %s, and cannot be null.", attr.Name, attr.Schema.Type.Name)
		return cty.DynamicVal, false
	}
	return given.checked.Value, true
}

func (s scope) constant(attr *lang.Attr) (cty.Value, bool) {
	value, ok := s.nullable(attr)
	return value, ok && !value.IsNull()
}

// unreadable reports an attribute that is there, but whose value an error hides.
func (s scope) unreadable(attr *lang.Attr) bool {
	_, ok := s.nullable(attr)
	return attr != nil && !ok
}

func (s scope) text(attr *lang.Attr) Text { return Text{s.deferredValue(attr)} }

func (s scope) env(attr *lang.Attr) (env Env) {
	for _, layer := range attr.History() {
		env = append(env, envLayer{s.deferredValue(layer), s.secretsIn(layer)})
	}
	return env
}

func (s scope) str(attr *lang.Attr) string {
	if value, ok := s.constant(attr); ok {
		return value.AsString()
	}
	return ""
}

// given reports an attribute that is there, and is not known to be null.
func (s scope) given(attr *lang.Attr) bool {
	value, ok := s.nullable(attr)
	return attr != nil && (!ok || !value.IsNull())
}

// strWhere reads a string that must be valid. want completes "This must be …".
func (s scope) strWhere(attr *lang.Attr, valid func(string) bool, want string) string {
	if value, ok := s.constant(attr); ok && !valid(value.AsString()) {
		s.errorf(attr.Expr.Range(), "Invalid value", "%q must be %s.", attr.Name, want)
	}
	return s.str(attr)
}

// strs returns a slice that is shared, and must not be changed.
func (s scope) strs(attr *lang.Attr) []string {
	if _, ok := s.constant(attr); ok {
		return s.deferredValue(attr).words
	}
	return nil
}

// choice returns "" for an attribute that is absent or wrong.
func (s scope) choice(attr *lang.Attr) string {
	value, ok := s.constant(attr)
	if !ok {
		return ""
	}
	if given, choices := value.AsString(), attr.Schema.Choices; !slices.Contains(choices, given) {
		s.errorf(attr.Expr.Range(), "Invalid value", "%q cannot be %q. %s", attr.Name, given, lang.Suggest(given, choices))
		return ""
	}
	return value.AsString()
}

func (s scope) flag(attr *lang.Attr) bool {
	value, ok := s.constant(attr)
	return ok && value.True()
}

func (s scope) number(attr *lang.Attr) *decimal.Decimal {
	value, ok := s.constant(attr)
	if !ok {
		return nil
	}
	return new(exact(value))
}

func exact(number cty.Value) decimal.Decimal {
	if whole, accuracy := number.AsBigFloat().Int64(); accuracy == big.Exact {
		return decimal.NewFromInt(whole)
	}
	// HCL keeps some 150 digits in binary. Rounding to fewer gives back the decimal
	// that was written, and 0.3 for 0.1 + 0.2.
	const digits = 40
	return decimal.RequireFromString(number.AsBigFloat().Text('g', digits)) // expr admits only finite numbers
}

func (s scope) dollars(attr *lang.Attr, fallback float64) float64 {
	amount := s.number(attr)
	if amount == nil {
		return fallback
	}
	if !amount.IsPositive() {
		s.errorf(attr.Expr.Range(), "Invalid value", "%q must be more than 0.", attr.Name)
	}
	return min(amount.InexactFloat64(), math.MaxFloat64)
}

func (s scope) count(attr *lang.Attr, least, fallback int) int {
	return s.countUpTo(attr, least, maxCount, fallback)
}

func (s scope) countUpTo(attr *lang.Attr, least, most, fallback int) int {
	value, ok := s.constant(attr)
	if !ok {
		return fallback
	}
	count, accuracy := value.AsBigFloat().Int64()
	if accuracy != big.Exact || count < int64(least) || count > int64(most) {
		s.errorf(attr.Expr.Range(), "Invalid value", "%q must be a whole number from %d to %d.", attr.Name, least, most)
		return fallback
	}
	return int(count)
}

func (s scope) duration(attr *lang.Attr, fallback time.Duration) time.Duration {
	value, ok := s.constant(attr)
	if !ok {
		return fallback
	}
	duration, err := time.ParseDuration(value.AsString())
	if err != nil || duration <= 0 {
		s.errorf(attr.Expr.Range(), "Invalid value", "%q must be %s, and longer than zero.", attr.Name, lang.Duration.Name)
		return fallback
	}
	return duration
}

// globs returns the same Set for the same patterns, so that sets compare by identity.
func (s scope) globs(attr *lang.Attr) *glob.Set {
	patterns := s.strs(attr)
	if len(patterns) == 0 {
		return nil
	}
	key := strings.Join(patterns, "\x00")
	if s.globSets[key] == nil {
		set, err := glob.New(patterns)
		if err != nil {
			s.errorf(elementRange(attr, firstInvalid(patterns)), "Invalid glob", "In %q, %s.", attr.Name, err)
		}
		s.globSets[key] = set
	}
	return s.globSets[key]
}

// firstInvalid returns "" if each pattern is valid by itself.
func firstInvalid(patterns []string) string {
	for _, pattern := range patterns {
		if _, err := glob.New([]string{"**", pattern}); err != nil {
			return pattern
		}
	}
	return ""
}

// command reads the named attribute of a block, with its env, stdin and timeout.
func (s scope) command(block *lang.Block, name string) *Command {
	attr := block.Attr(name)
	command := &Command{
		run:     s.deferredValue(attr),
		Env:     s.env(block.Attr("env")),
		Stdin:   s.text(block.Attr("stdin")),
		Timeout: s.duration(block.Attr("timeout"), defaultTimeout),
	}
	checked := command.run.checked
	if checked == nil {
		return nil
	}
	if command.run.known && isBlankCommand(checked.Value) {
		s.errorf(attr.Expr.Range(), "Empty command", "%q names no program. Give it a command, or remove it.", name)
		return nil
	}
	s.refuseSplicedText(checked)
	return command
}

func (s scope) refuseSplicedText(checked *expr.Expr) {
	spliced := checked.ShellText
	if !checked.Value.Type().IsListType() {
		spliced = cmp.Or(checked.RunText, spliced)
	}
	if spliced != nil {
		s.errorf(*spliced, "Run-time text in a shell command",
			"This text comes from the task or an agent, and the shell would run whatever it holds. "+
				`Pass it through env, as in env = { TEXT = … } with "$TEXT" in the command, through stdin, or as one element of a list of arguments.`)
	}
}
