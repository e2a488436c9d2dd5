package compiler

import "github.com/conductor/conductor/compiler/expr"

// Arms is expr.Expr.Arms for an attribute, which may be absent.
func (d deferred) Arms(answers expr.Answers) []expr.Arm { return d.checked.Arms(answers) }

func (e Env) arms(answers expr.Answers) (arms []expr.Arm) {
	for _, layer := range e {
		arms = append(arms, layer.Arms(answers)...)
	}
	return arms
}

// Arms gathers those of all that a call of the agent evaluates.
func (a *Agent) Arms(answers expr.Answers) []expr.Arm {
	arms := append(a.Model.Arms(answers), a.Env.arms(answers)...)
	for _, prompt := range a.Prompts {
		arms = append(arms, prompt.Arms(answers)...)
	}
	return arms
}

// Arms gathers those of all that starting the command evaluates. A nil command has none.
func (c *Command) Arms(answers expr.Answers) (arms []expr.Arm) {
	switch {
	case c == nil:
		return nil
	case c.Builtin == nil:
		return append(append(c.run.Arms(answers), c.Stdin.Arms(answers)...), c.Env.arms(answers)...)
	}
	for _, setting := range c.Builtin.settings {
		for _, layer := range setting.layers {
			arms = append(arms, layer.Arms(answers)...)
		}
	}
	return arms
}

// AsCommand returns what the check runs, whether or not that is built in.
func (c Check) AsCommand() *Command {
	if c.Command != nil {
		return c.Command
	}
	return &Command{Builtin: c.Builtin}
}
