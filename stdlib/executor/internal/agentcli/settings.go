// Package agentcli holds what the executors that drive an agent CLI have in
// common: their settings, the commands that no agent may run, how to ask for an
// answer, what a provider's failures mean, and the transcript.
package agentcli

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// Billing is how calls must be paid for.
type Billing string

// The values of the billing setting.
const (
	Unpinned       Billing = ""
	BySubscription Billing = "subscription"
	ByToken        Billing = "api"
)

// Product is a vendor's CLI.
type Product struct {
	// Name is for people, and Program is what it is called on PATH.
	Name, Program string
	// Install says how to get it.
	Install string
}

// Settings are those of an executor that drives a Product.
type Settings struct {
	Command []string
	Model   string
	Billing Billing
}

// Schema declares the Settings. unpinned says who pays if billing is not set.
func (p Product) Schema(unpinned string) []lang.AttrSchema {
	return []lang.AttrSchema{
		{Name: "command", Type: lang.Strings, Doc: `The CLI, and any arguments to put before conductor's own. The default is ["` + p.Program + `"].`},
		{Name: "model", Type: lang.String, Doc: "The model for agents and steps that name none. The default is the CLI's."},
		{Name: "billing", Type: lang.String, Doc: `"subscription" or "api": how calls must be paid for. ` + unpinned},
	}
}

// OnPath reports whether the product is installed under its usual name.
func (p Product) OnPath() bool {
	_, err := exec.LookPath(p.Program)
	return err == nil
}

// Find reads the settings, with the command's program as an absolute path.
func (p Product) Find(value cty.Value, policyDir string) (Settings, error) {
	given, err := ReadSettings(value)
	if err != nil {
		return given, err
	}
	if given.Command == nil {
		given.Command = []string{p.Program}
	}
	if given.Command, err = program.Find(given.Command, policyDir); err != nil {
		return given, fmt.Errorf("%w; install %s (%s), or give its path as the executor's command", err, p.Name, p.Install)
	}
	return given, nil
}

// ReadSettings looks for no program.
func ReadSettings(value cty.Value) (Settings, error) {
	var given struct {
		Command []string `cty:"command"`
		Model   *string  `cty:"model"`
		Billing *string  `cty:"billing"`
	}
	if err := gocty.FromCtyValue(value, &given); err != nil {
		return Settings{}, fmt.Errorf("read settings: %w", err)
	}
	read := Settings{Command: given.Command}
	if given.Model != nil {
		read.Model = *given.Model
	}
	if given.Billing != nil {
		if read.Billing = Billing(*given.Billing); read.Billing != BySubscription && read.Billing != ByToken {
			return Settings{}, fmt.Errorf("billing must be %q or %q, and is %q", BySubscription, ByToken, read.Billing)
		}
	}
	return read, nil
}

// Without returns a copy of an environment that lacks the named variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}
