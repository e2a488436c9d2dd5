package toolguard

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/shellscan"
)

const noWrite = "Only conductor writes a run's journal and state file. An edit moves nothing forward, and a changed journal stops the run for good. " +
	"Read the run with `conductor status --json`, and move it on with conductor's own commands. If it waits for a person, tell the user."

// fileCommand judges the programs that change the files they are given.
func (j *judge) fileCommand(program string, command shellscan.Command) {
	args := command.Args[1:]
	switch program {
	case "rm", "mv", "shred", "unlink":
		options := shellscan.Parse(args)
		last := max(0, len(options.Operands)-1)
		if program == "mv" {
			j.copy(command, options)
			options.Operands = options.Operands[:last]
		}
		j.write(command, true, options.Operands...)
	case "cp", "install", "ln", "rsync":
		j.copy(command, shellscan.Parse(args, "-t", "--target-directory"))
	case "tee", "truncate", "sponge", "touch", "chmod", "ed", "ex", "vi", "vim", "patch":
		j.write(command, false, shellscan.Parse(args).Operands...)
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				j.write(command, false, file)
			}
		}
	case "sed", "perl", "awk", "gawk", "yq":
		if options := shellscan.Parse(args, "-e"); options.Has("-i", "--in-place", "--inplace") {
			j.write(command, false, options.Operands...)
		}
	case "python", "python3", "node", "ruby":
		j.inlineCode(command, strings.Join(args, " ")+" "+command.Stdin)
	}
}

func (j *judge) copy(command shellscan.Command, options shellscan.Options) {
	sources, target := options.Operands, options.Value("-t", "--target-directory")
	if last := len(sources) - 1; target == "" && last >= 0 {
		sources, target = sources[:last], sources[last]
	}
	j.write(command, false, target)
	for _, source := range sources {
		if shellscan.Known(target) {
			j.write(command, false, filepath.Join(target, filepath.Base(source)))
		}
	}
}

// inlineCode guesses, from its words, whether a program in another language writes a record.
func (j *judge) inlineCode(command shellscan.Command, code string) {
	writes := func(sign string) bool { return strings.Contains(code, sign) }
	if !slices.ContainsFunc([]string{store.JournalFile, store.StateFile}, writes) ||
		!slices.ContainsFunc(strings.Fields(`'w' "w" 'a' "a" 'r+' "r+" write_text writeFile appendFile File.write`), writes) {
		return
	}
	j.write(command, false, strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune("'\"` \n", r) })...)
}

// write refuses a change to the records of any run. A removal takes folders with it.
func (j *judge) write(command shellscan.Command, isRemoval bool, names ...string) {
	for _, name := range names {
		if j.denial == "" && name != "" && j.ctx.Err() == nil && j.holdsRecords(command.Path(name), isRemoval) {
			j.denial = noWrite
		}
	}
}

func isRecord(name string) bool { return name == store.JournalFile || name == store.StateFile }

func (j *judge) holdsRecords(path string, isRemoval bool) bool {
	if !shellscan.Known(path) {
		return isRecord(filepath.Base(path)) && j.nearest(j.cwd) != nil
	}
	if isRemoval && (path == j.Home || path == filepath.Join(j.Home, "projects")) {
		return j.nearest(j.cwd) != nil
	}
	runs, names := j.store("").Around(path)
	fits := func(index int, wanted ...string) bool {
		if index >= len(names) {
			return isRemoval
		}
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(name string) bool {
			matches, _ := filepath.Match(names[index], name) // a bad pattern is no name of a record
			return matches
		})
	}
	return runs != nil && len(names) <= 3 && fits(0, "runs") && fits(1) && fits(2, store.JournalFile, store.StateFile)
}
