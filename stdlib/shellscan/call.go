package shellscan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Program returns the name of the program that a command's first word starts.
func Program(word string) string { return strings.TrimSuffix(path.Base(word), ".exe") }

// IsShell reports whether a word starts a shell whose scripts can be read here.
func IsShell(word string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash"}, Program(word))
}

func (sh *shell) call(call *syntax.CallExpr, stdin string) string {
	args := sh.fields(call.Args)
	if len(args) > 0 && len(call.Assigns) > 0 {
		sh = sh.fork()
	}
	sh.assign(call.Assigns)
	if len(args) == 0 {
		return ""
	}
	if alias, ok := sh.aliases[args[0]]; ok {
		delete(sh.aliases, args[0]) // an alias does not expand within itself
		sh.subshell(alias+` "$@"`, args[1:])
		sh.aliases[args[0]] = alias
		return Unknown
	}
	if body, ok := sh.functions[args[0]]; ok && body != nil {
		delete(sh.functions, args[0])
		callee := *sh
		callee.params = args[1:]
		sh.nested(func() { callee.statement(body, stdin) })
		sh.functions[args[0]], sh.dir = body, callee.dir
		return Unknown
	}
	return sh.run(args, stdin)
}

func (sh *shell) subshell(script string, params []string) {
	child := sh.fork()
	child.params = params
	child.source(script)
}

// run visits a command and whatever it starts, and returns what it prints, or Unknown.
func (sh *shell) run(args []string, stdin string) (stdout string) {
	if len(args) == 0 || !sh.spend(512+16*len(args)) {
		return Unknown
	}
	sh.Visit(Command{Args: args, Dir: sh.dir, Stdin: stdin, Vars: sh.vars})
	name, rest := Program(args[0]), args[1:]
	switch name {
	case "cd", "pushd", "popd":
		sh.dir = resolve(sh.dir, cmp.Or(append(Parse(rest).Operands, Unknown)...))
	case "eval":
		sh.source(strings.Join(rest, " "))
	case "trap":
		sh.source(cmp.Or(Parse(rest).Operands...))
	case "source", ".":
		sh.source(sh.readScript(cmp.Or(rest...), stdin))
	case "alias":
		for _, definition := range rest {
			name, text, _ := strings.Cut(definition, "=")
			sh.aliases[name] = text
		}
	case "read":
		for _, name := range Parse(rest).Operands {
			sh.vars[name] = Unknown
		}
	case "find":
		sh.find(rest)
	case "echo", "printf", "cat", "tee", "pwd", "which":
		return sh.print(name, rest, stdin)
	default:
		if valued, ok := wrapper(name); ok {
			stdout = Unknown
			sh.nested(func() { stdout = sh.fork().unwrap(name, valued, rest, stdin) })
			return stdout
		} else if IsShell(name) {
			sh.interpret(rest, stdin)
		} else if strings.Contains(args[0], "/") {
			sh.execute(sh.read(args[0]), rest)
		}
	}
	return Unknown
}

func (sh *shell) print(program string, args []string, stdin string) string {
	operands := Parse(args).Operands
	switch {
	case program == "pwd":
		return sh.dir
	case program == "which":
		return cmp.Or(operands...)
	case program == "tee":
		for _, name := range operands {
			sh.written[resolve(sh.dir, name)] = stdin
		}
		return stdin
	case program == "cat" && len(operands) == 0:
		return stdin
	case program == "cat":
		return cmp.Or(sh.read(operands[0]), Unknown)
	case program == "printf" && len(args) > 0 && strings.Contains(args[0], "%"):
		if format := strings.TrimSuffix(args[0], `\n`); format != "%s" {
			return Unknown
		}
		return strings.Join(args[1:], "\n")
	}
	for len(args) > 0 && (args[0] == "-e" || args[0] == "-n") {
		args = args[1:]
	}
	return decodeEscapes(strings.Join(args, " "))
}

func (sh *shell) readScript(name, stdin string) string {
	if name == "-" || name == "/dev/stdin" {
		return stdin
	}
	return sh.read(name)
}

// interpret follows a shell to its script.
func (sh *shell) interpret(args []string, stdin string) {
	options, operands := Leading(args, "-o", "-O", "--rcfile", "--init-file")
	switch {
	case options.Has("-n"): // it only checks the syntax
	case len(operands) == 0 || options.Has("-s"):
		sh.subshell(stdin, operands)
	case options.Has("-c"):
		sh.subshell(operands[0], operands[min(2, len(operands)):])
	default:
		sh.subshell(sh.readScript(operands[0], stdin), operands[1:])
	}
}

// execute follows a file that is run by its path, if it is for a shell.
func (sh *shell) execute(text string, params []string) {
	first, _, _ := strings.Cut(text, "\n")
	if !strings.Contains(text, "\x00") && (!strings.HasPrefix(first, "#!") || slices.ContainsFunc(strings.Fields(first[2:]), IsShell)) {
		sh.subshell(text, params)
	}
}

func (sh *shell) find(args []string) {
	found := cmp.Or(args...) + "/" + cmp.Or(Parse(args, "-name").Value("-name"), Unknown)
	for i := 0; i < len(args); i++ {
		if args[i] == "-delete" {
			sh.run([]string{"rm", found}, "")
		} else if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i]) {
			var command []string
			for i++; i < len(args) && args[i] != ";" && args[i] != "+"; i++ {
				command = append(command, sh.replace(args[i], "{}", found))
			}
			sh.nested(func() { sh.run(command, "") })
		}
	}
}

func (sh *shell) replace(word, placeholder, value string) string {
	if !sh.spend(strings.Count(word, placeholder) * len(value)) {
		return Unknown
	}
	return strings.ReplaceAll(word, placeholder, value)
}

// wrapper knows the programs that run their arguments, and which of their options take a value.
func wrapper(program string) (valued string, ok bool) {
	switch program {
	case "command", "builtin", "nohup", "setsid", "busybox", "unbuffer", "chronic", "noglob":
		return "", true
	case "env":
		return "-u --unset -C --chdir -S --split-string", true
	case "sudo", "doas":
		return "-u --user -g --group -p --prompt -C -h --host -D --chdir -R -T -U", true
	case "xargs":
		return "-I -n --max-args -P --max-procs -L -d --delimiter -s -E -a --arg-file", true
	case "timeout":
		return "-s --signal -k --kill-after", true
	case "nice", "ionice", "watch":
		return "-n -c --adjustment --interval", true
	case "exec", "time", "stdbuf", "flock":
		return "-a -f -i -o -e -w", true
	}
	return "", false
}

func (sh *shell) unwrap(program, valued string, args []string, stdin string) string {
	options, command := Leading(args, strings.Fields(valued)...)
	switch program {
	case "command":
		if options.Has("-v", "-V") {
			return cmp.Or(command...)
		}
	case "timeout", "flock":
		if command = command[min(1, len(command)):]; len(command) == 2 && command[0] == "-c" {
			command = append([]string{"sh"}, command...)
		}
	case "watch":
		command = []string{"sh", "-c", strings.Join(command, " ")}
	case "env", "sudo":
		command = append(strings.Fields(options.Value("-S", "--split-string")), command...)
		for ; len(command) > 0 && strings.Contains(command[0], "="); command = command[1:] {
			name, value, _ := strings.Cut(command[0], "=")
			sh.vars[name] = value
		}
		sh.dir = resolve(sh.dir, options.Value("--chdir", "-C", "-D"))
	case "xargs":
		input := cmp.Or(strings.TrimSpace(stdin), Unknown)
		if stdin = ""; !options.Has("-I") {
			command = slices.Concat(command, strings.Fields(input))
			break
		}
		command = slices.Clone(command)
		for i, word := range command {
			command[i] = sh.replace(word, cmp.Or(options.Value("-I"), "{}"), input)
		}
	}
	return sh.run(command, stdin)
}
