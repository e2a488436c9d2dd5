package machine

// Begun reports whether the node has started work of its own, or asked a person,
// since it was last voided.
func (n *Node) Begun() bool { return n.begun }
