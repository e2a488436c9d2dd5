package machine

// Changes are the nodes that one event has reached. With them, an observer follows
// every node without looking at all of them after each event.
type Changes struct {
	// Touched holds, maybe more than once, each node whose status the start or end of
	// a job, or a reply to a wait, may have changed. Other decisions can change any node.
	Touched []*Node
	// Concluded holds the gates that came to a verdict, or found that they could not.
	Concluded []*Node
}

// Changes returns those of the latest event. They hold until the next.
func (s *State) Changes() Changes { return s.latest }

func (s *State) touch(node *Node) { s.changing.Touched = append(s.changing.Touched, node) }

func (s *State) noteVerdict(gate *Node) { s.changing.Concluded = append(s.changing.Concluded, gate) }

// closeChanges reuses the slices, so that a replay allocates nothing for them.
func (s *State) closeChanges() {
	s.latest, s.changing = s.changing, Changes{s.latest.Touched[:0], s.latest.Concluded[:0]}
}
