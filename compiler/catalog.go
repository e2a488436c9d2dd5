package compiler

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
)

// Catalog tells the compiler what the program around it can run.
type Catalog struct {
	Executors []ExecutorSchema
	Checks    []CheckSchema
	// Domains names what a survey block can adjust.
	Domains []string
	// Policies names the standard ones, as in "std/sdlc".
	Policies []string
	// DefaultExecutor is the kind used where a policy declares no executor
	// called "default".
	DefaultExecutor string
}

// ExecutorSchema describes one kind of executor.
type ExecutorSchema struct {
	Kind string
	Doc  string
	// Settings are the attributes of its executor block, besides `kind`.
	Settings []lang.AttrSchema
	// Enforces lists the limits of an agent that this executor can hold it to.
	Enforces []Limit
	// Aliases has its own names for the models that the standard policies ask for.
	Aliases map[string]string
	// Models has its rows of the price table.
	Models Models
	// Scripted executors call no model, and every view of their results says so.
	Scripted bool
}

// CheckSchema describes one built-in check or step.
type CheckSchema struct {
	Kind string
	Doc  string
	// Settings are the attributes of its check block, besides the usual ones.
	Settings []lang.AttrSchema
	// Step marks one that does a step's work, and may write. It cannot be a gate's check.
	Step bool
	// Output is the type of the value that such a step hands on, or cty.NilType.
	Output cty.Type
}

// Limit names an attribute of an agent that only an executor can enforce.
type Limit string

// The limits that an agent can carry.
const (
	LimitTools    Limit = "tools"
	LimitMaxTurns Limit = "max_turns"
	LimitMaxCost  Limit = "max_cost_usd"
)

// Limits are an agent's values for each Limit. A zero value sets no limit, but
// an empty list of tools that is not nil allows none.
type Limits struct {
	Tools      []string
	MaxTurns   int
	MaxCostUSD float64
}

// Executor is a checked executor block.
type Executor struct {
	Name     string
	Kind     string
	Scripted bool
	// Settings is an object with one attribute for each setting in the kind's
	// schema: of the declared type, and null where the policy leaves it out.
	Settings    cty.Value
	Description string
	// Aliases has its own names for the models that agents ask for.
	Aliases map[string]string
	// Fallback takes its calls while it is paused. It may be nil.
	Fallback *Executor
	// StopOnLimit makes a usage limit wait for a person and not for its reset.
	StopOnLimit bool
}
