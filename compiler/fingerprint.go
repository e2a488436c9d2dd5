package compiler

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"

	"github.com/conductor/conductor/lang"
)

// Fingerprint is equal for two nodes that would do the same work from the same
// start. It leaves out what bounds the work or carries it out, such as timeouts,
// retries and the executor: changing those does not make a finished result wrong.
// That of a fan-out leaves out the nodes inside it, which have their own.
func (n *Node) Fingerprint() [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q\n", n.ID, n.Phase, n.Writes.Patterns())
	if each := n.Each; each != nil {
		each.describe(hash)
		return [sha256.Size]byte(hash.Sum(nil))
	}
	if n.Within != nil {
		fmt.Fprintf(hash, "within %q\n", n.Within.ID)
	}
	fmt.Fprintln(hash, n.FixOnly, n.ProposesCommands)
	n.Message.describe(hash)
	n.Command.describe(hash)
	for _, input := range n.Inputs {
		fmt.Fprintf(hash, "input %q %q\n", input.Artifact.Name, input.From.ID)
	}
	for _, artifact := range n.Produces {
		fmt.Fprintf(hash, "output %q %q %q %#v\n", artifact.Name, artifact.Description, artifact.Patterns(), artifact.Type)
		describeDefaults(hash, artifact.defaults)
	}
	for _, agent := range n.Agents() {
		fmt.Fprintf(hash, "agent %q %q %q %q %q\n", agent.Name, agent.Mode, agent.Constraints, agent.IntentConstraints, agent.AppliesWhen)
		for _, text := range append([]Text{agent.Model}, agent.Prompts...) {
			text.describe(hash)
		}
		agent.Env.describe(hash)
	}
	if gate := n.Gate; gate != nil {
		fmt.Fprintf(hash, "gate %q %q %q\n", gate.Mode, gate.Criteria, gate.Covers.Patterns())
		for _, check := range gate.Checks {
			fmt.Fprintf(hash, "check %q %t\n", check.Name, check.Once)
			if check.HardLimit != nil {
				fmt.Fprintf(hash, "limit %q %q\n", check.HardLimit.Text, check.HardLimit.Paths)
			}
			check.Command.describe(hash)
			check.Builtin.describe(hash)
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func describeDefaults(w io.Writer, defaults *typeexpr.Defaults) {
	if defaults == nil {
		return
	}
	fmt.Fprintf(w, "defaults %#v\n", defaults.DefaultValues)
	for _, name := range slices.Sorted(maps.Keys(defaults.Children)) {
		fmt.Fprintf(w, "in %q\n", name)
		describeDefaults(w, defaults.Children[name])
	}
}

func (c *Command) describe(w io.Writer) {
	if c != nil {
		c.Builtin.describe(w)
		c.run.describe(w)
		c.Stdin.describe(w)
		c.Env.describe(w)
	}
}

func (e *Each) describe(w io.Writer) {
	fmt.Fprintf(w, "each %t\n", e.Separate)
	for _, attr := range []deferred{e.items, e.key.deferred, e.dependsOn, e.repo.deferred, e.title.deferred} {
		attr.describe(w)
	}
}

func (b *Builtin) describe(w io.Writer) {
	if b == nil {
		return
	}
	fmt.Fprintf(w, "use %q\n", b.Kind)
	for _, setting := range b.settings {
		for _, layer := range setting.layers {
			fmt.Fprintf(w, "setting %q\n", setting.Name)
			layer.describe(w)
		}
	}
}

func (e Env) describe(w io.Writer) {
	for _, layer := range e {
		layer.describe(w)
	}
}

func (d deferred) describe(w io.Writer) {
	switch {
	case d.checked == nil:
		fmt.Fprintln(w, "absent")
	case d.known:
		fmt.Fprintf(w, "%#v\n", d.checked.Value)
	default:
		fmt.Fprintf(w, "%q %q\n", lang.Tokens(d.source), d.checked.Constants())
	}
}
