package machine_test

import (
	"cmp"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/machine"
)

// auditLog is a trail, with each node's status as a reader of it would have that.
type auditLog struct {
	audit.Trail
	told map[string]string
}

// checkAudit holds the trail, which looks only at what an event has reached, to every node.
func (sim *simulation) checkAudit(e machine.Event) {
	log := sim.log
	for _, entry := range log.Follow(e, sim.state) {
		if entry.Type == audit.NodeMoved {
			log.told[entry.Node] = entry.To
		}
	}
	for node := range sim.state.EveryNode() {
		if told := cmp.Or(log.told[node.ID], "pending"); told != string(node.Status) && node.Kind != compiler.JoinNode {
			require(false, "%s is %s, but the audit log left it %s: the machine must touch a node whose status it changes", node.ID, node.Status, told)
		}
	}
}

func TestAVetoWaitsAndSpendsNothing(t *testing.T) {
	r := begin(t, policy("", step("build", "agent = agent.builder", "retries = 0")))
	r.then("step.build agent", fails(machine.Vetoed))
	same(t, "the wait", r.Node("step.build").Wait.Kind, machine.ForHook)
	same(t, "the spend", r.Spend, machine.Spend{})
	r.resume()
	call := r.then("step.build agent").Call
	same(t, "the turn", call.Turn, 1)
	same(t, "what the agent hears of it", call.LastFailure, "")
}
