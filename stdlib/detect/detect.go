// Package detect works out how to set up and test a project from the files at
// its root. It starts no process, so it cannot know which tools are installed.
package detect

import "io/fs"

// Found is what a project needs. The commands are for a POSIX shell at the
// project's root, and are empty when there is nothing to run.
type Found struct {
	// Stacks names what was recognised, in the order in which the commands run:
	// "go", "node", "rust", "python" and "make".
	Stacks []string
	// Setup runs once in a fresh worktree.
	Setup string
	// Test runs there afterwards, in another shell and with no terminal. It
	// fails if the tests of any stack do.
	Test string
	// Start serves the project's app at $PORT. StartIsDoubtful says that the app
	// seems to need more first, such as a database.
	Start           string
	StartIsDoubtful bool
	// Ignore holds .gitignore patterns for what the commands leave behind.
	Ignore []string
}

// stack is one ecosystem's share of a Found. Its commands are joined with &&,
// so one that holds any other operator must bring its own parentheses.
type stack struct {
	name               string
	setup, test, start string
	ignore             []string
}

// Commands inspects a project. A file that cannot be read or parsed counts as
// saying nothing.
func Commands(project fs.FS) Found {
	root := tree{project}
	var found Found
	// Python is last because its test command may activate an environment.
	for _, detect := range []func(tree) (stack, bool){detectGo, detectNode, detectRust, detectPython} {
		if s, ok := detect(root); ok {
			found.add(s)
		}
	}
	if found.Test == "" {
		if s, ok := detectMake(root); ok {
			found.add(s)
		}
	}
	found.StartIsDoubtful = found.Start != "" && (found.StartIsDoubtful || needsServices(root))
	return found
}

func (f *Found) add(s stack) {
	f.Stacks = append(f.Stacks, s.name)
	f.Setup = inSequence(f.Setup, s.setup)
	f.Test = inSequence(f.Test, s.test)
	if s.start != "" { // one stack may be only the other's front end
		f.Start, f.StartIsDoubtful = s.start, f.Start != ""
	}
	f.Ignore = append(f.Ignore, s.ignore...)
}
