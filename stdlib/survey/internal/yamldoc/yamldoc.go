// Package yamldoc reads YAML and JSON documents, and keeps each value's line.
package yamldoc

import (
	"encoding/json"
	"iter"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v4"
)

// Node is a value. The zero Node stands for one that is absent, and is empty.
type Node struct {
	node *yaml.Node
	// Line is that of the value's key, if it has one.
	Line int
}

// SyntaxError is a document that cannot be read.
type SyntaxError struct {
	Line int
	Err  error
}

func (e *SyntaxError) Error() string { return e.Err.Error() }

// Parse reads the first document of a text.
func Parse(text string) (Node, *SyntaxError) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		failure := &SyntaxError{Err: err}
		for _, match := range regexp.MustCompile(`(?:line |\bL)(\d+)`).FindAllStringSubmatch(err.Error(), -1) {
			failure.Line, _ = strconv.Atoi(match[1])
		}
		return Node{}, failure
	}
	if len(document.Content) == 0 {
		return Node{}, nil
	}
	return nodeOf(document.Content[0], 1), nil
}

func nodeOf(node *yaml.Node, line int) Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Node{node, line}
}

func (n Node) is(kind yaml.Kind) bool { return n.node != nil && n.node.Kind == kind }

// Present reports whether there is a value, even a null one.
func (n Node) Present() bool { return n.node != nil }

// IsMap reports whether the value is a mapping.
func (n Node) IsMap() bool { return n.is(yaml.MappingNode) }

// Identity is the same for every alias of a value.
func (n Node) Identity() Node { return Node{node: n.node} }

// Text returns a scalar as it is written, and "" for null and all else.
func (n Node) Text() string {
	if !n.is(yaml.ScalarNode) || n.node.ShortTag() == "!!null" {
		return ""
	}
	return n.node.Value
}

// Items returns the items of a list.
func (n Node) Items() (items []Node) {
	if n.is(yaml.SequenceNode) {
		for _, item := range n.node.Content {
			items = append(items, nodeOf(item, item.Line))
		}
	}
	return items
}

// Fields yields the entries of a mapping, with those that `<<` merges into it.
func (n Node) Fields() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		given, visited := map[string]bool{}, map[*yaml.Node]bool{}
		for pending := []Node{n}; len(pending) > 0; pending = pending[1:] {
			next := pending[0]
			if !next.IsMap() || visited[next.node] {
				continue
			}
			visited[next.node] = true
			for entries := next.node.Content; len(entries) >= 2; entries = entries[2:] {
				key, value := entries[0].Value, nodeOf(entries[1], entries[0].Line)
				if key == "<<" {
					pending = append(append(pending, value), value.Items()...)
				} else if !given[key] {
					if given[key] = true; !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

// Get follows keys through mappings.
func (n Node) Get(keys ...string) Node {
	if len(keys) == 0 {
		return n
	}
	for key, value := range n.Fields() {
		if key == keys[0] {
			return value.Get(keys[1:]...)
		}
	}
	return Node{}
}

// JSON writes the value, and reports false if it is too large or holds itself.
func (n Node) JSON() ([]byte, bool) {
	budget := 100_000
	data, err := json.Marshal(n.plain(&budget))
	return data, err == nil && budget >= 0
}

// plain keeps dates as the strings that JSON would have.
func (n Node) plain(budget *int) (value any) {
	switch *budget--; {
	case *budget < 0 || n.node == nil:
	case n.IsMap():
		fields := map[string]any{}
		for key, field := range n.Fields() {
			fields[key] = field.plain(budget)
		}
		return fields
	case n.is(yaml.SequenceNode):
		items := []any{}
		for _, item := range n.Items() {
			items = append(items, item.plain(budget))
		}
		return items
	case n.node.ShortTag() == "!!timestamp" || n.node.Decode(&value) != nil:
		return n.node.Value
	}
	return value
}
