package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/local"
)

// variables holds --var and --var-file in the order given, since the last one wins.
type variables struct {
	given []func() ([]lang.Input, error)
	read  []lang.Input
	// pinned are those of a saved plan or a run. They yield to flags, and not to the environment.
	pinned []lang.Input
	// mayChange is set for a command that may move a run to other values.
	mayChange bool
}

func (a *app) withVarFlags(command *cobra.Command) *cobra.Command {
	if command.Flags().Lookup("var") != nil {
		return command
	}
	later := func(read func(string) ([]lang.Input, error)) func(string) error {
		return func(argument string) error {
			a.variables.given = append(a.variables.given, func() ([]lang.Input, error) { return read(argument) })
			return nil
		}
	}
	command.Flags().Func("var", "set a variable to `NAME=VALUE` (repeatable)", later(func(assignment string) ([]lang.Input, error) {
		input, err := project.VarFlag(assignment)
		return []lang.Input{input}, err
	}))
	command.Flags().Func("var-file", "set variables from `FILE` (repeatable)", later(project.ReadVarFile))
	return command
}

// inputs reads each file once, since it may be a pipe.
func (v *variables) inputs() ([]lang.Input, error) {
	for ; len(v.given) > 0; v.given = v.given[1:] {
		inputs, err := v.given[0]()
		if err != nil {
			return nil, err
		}
		v.read = append(v.read, inputs...)
	}
	return slices.Concat(v.pinned, v.read), nil
}

func (a *app) secrets(plan *compiler.Plan, policyDir string) (map[string]string, error) {
	inputs, err := a.variables.inputs()
	if err != nil {
		return nil, err
	}
	return project.Secrets(plan, policyDir, inputs)
}

// withSecrets acts on a run, and gives it the sensitive values that it needs to go on.
// Where it can, it refuses before anything is recorded.
func (a *app) withSecrets(session *local.Session, act func(*local.Session) error) error {
	reveal := func() error {
		state := session.State()
		if state.Status(false).Over() || fleet.MirrorOf(session) != nil { // workers have their own
			return nil
		}
		values, err := a.secrets(state.Plan, state.Place.PolicyDir)
		session.Reveal(values)
		return err
	}
	if !a.variables.mayChange {
		if err := reveal(); err != nil {
			return err
		}
	}
	if err := act(session); err != nil {
		return err
	}
	return reveal()
}
