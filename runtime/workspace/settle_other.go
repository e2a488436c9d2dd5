//go:build !unix

package workspace

// settle has nothing to do on a system where no job runs.
func (t *Tree) settle([]string) {}
