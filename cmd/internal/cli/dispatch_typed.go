package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

const conductUsage = dispatch.Command + " takes new TASK, resume, status, reset or validate; " +
	"and for a run that waits, yes, no, answer, approve, reject, rerun, revise or cancel"

// obey carries out a command of the plugin. Its words come straight from the person who
// typed them, and pass through no model and no shell, so they count as consent.
func obey(ctx context.Context, desk dispatch.Desk, event dispatch.Event, self string) (dispatch.Response, error) {
	verb, rest := cutWord(event.Arguments)
	switch event.Command {
	case dispatch.Prefix + "conduct":
	case dispatch.Prefix + "run", dispatch.Prefix + "shape":
		verb, rest = event.Command, event.Arguments
	default:
		return dispatch.Response{}, nil
	}
	var (
		order sessionOrder
		err   error
	)
	switch asking := desk.Asking(); {
	case verb == "status" || verb == "validate": // anyone may, so the model does
		return dispatch.Response{}, nil
	case asking && (verb == "yes" || verb == "no"):
		return dispatch.Taken(), desk.Reply(strings.TrimSpace(event.Arguments))
	case asking && verb == "answer":
		return dispatch.Taken(), desk.Reply(rest)
	case verb == "cancel" && desk.Driven() && desk.Conducting() == "" && !namesRun(strings.Fields(rest)): // none has begun, and no other is meant
		return dispatch.Taken(), desk.Stop(ctx)
	case verb == "resume" && rest == "" && desk.Driven():
		return dispatch.Taken(), nil
	case asking:
		err = fmt.Errorf("a question is open; reply with %s yes, no, or answer TEXT", dispatch.Command)
	case verb == "yes" || verb == "no":
		err = fmt.Errorf("no question is open; for a run that waits, type %s approve or reject", dispatch.Command)
	case verb == "new":
		order, err = orderOfTask("apply", rest, false)
	case verb == dispatch.Prefix+"run":
		order, err = orderOfTask("apply", rest, true)
	case verb == dispatch.Prefix+"shape":
		order, err = orderOfTask("shape", rest, true)
	case slices.Contains([]string{"resume", "reset", "cancel", "approve", "reject", "answer", "rerun", "revise"}, verb):
		order.Args, err = steeringArgs(ctx, desk, verb, rest)
	default:
		err = errors.New(conductUsage)
	}
	if order.Session.ID = event.Session; err == nil {
		err = startDriver(desk, self, order)
	}
	return dispatch.Taken(), err
}

// steeringArgs names the session's own run, unless another is named, so that a decision never
// lands on someone else's, even when it is typed twice. Resuming or cancelling that run first stops its driver.
func steeringArgs(ctx context.Context, desk dispatch.Desk, verb, typed string) (args []string, err error) {
	if verb == "answer" && !strings.Contains(typed, "--note") {
		args, typed, err = leadingFlags(verb, typed)
		if node, text := cutWord(typed); text != "" && (strings.HasPrefix(node, "step.") || strings.HasPrefix(node, "each.")) {
			args, typed = append(args, node), text
		}
		args = append(args, "--note", typed)
	} else {
		args, err = typedWords(verb + " " + typed)
	}
	if err == nil {
		err = checkUsage(args) // before a slip of the finger stops subagents
	}
	own := desk.Run()
	if err != nil || namesRun(args) || own == "" {
		return args, err
	}
	if (verb == "resume" || verb == "cancel") && desk.Conducting() != "" {
		err = desk.Stop(ctx)
	}
	return slices.Insert(args, 1, "--run", own), err
}

func namesRun(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return name == "--run" || name == "-run"
	})
}

func checkUsage(args []string) error {
	root := (&app{}).rootCommand()
	command, rest, err := root.Find(withLongFlags(root, args))
	if err == nil {
		err = command.ParseFlags(rest)
	}
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	if err != nil {
		return fmt.Errorf("%w; for its arguments, see: conductor %s --help", err, args[0])
	}
	return nil
}

// orderOfTask takes all that follows the flags as the task, just as it was typed. A project
// with no policy of its own gets std/concerto if concerto is set.
func orderOfTask(name, typed string, concerto bool) (order sessionOrder, err error) {
	if order.Args, order.Input, err = leadingFlags(name, typed); err != nil {
		return order, err
	}
	if order.Input != "" {
		order.Args = append(order.Args, "--task-file", "-")
	} else if len(order.Args) == 1 {
		return order, errors.New("say what the task is, after the command")
	}
	dir, err := here()
	if err != nil || !concerto {
		return order, err
	}
	location, err := project.Find(dir, "")
	if err == nil && len(location.Roots) == 0 { // a --policy that was typed comes later, and wins
		order.Args = slices.Insert(order.Args, 1, "--policy", stdlib.ShapingPolicy)
	}
	return order, err
}

// leadingFlags returns a command's name with those of its flags that start the text, and the rest.
func leadingFlags(name, text string) (args []string, rest string, err error) {
	command, _, err := (&app{}).rootCommand().Find([]string{name})
	if err != nil {
		return nil, "", err
	}
	args, rest = []string{name}, strings.TrimSpace(text)
	for strings.HasPrefix(rest, "--") && err == nil {
		var word string
		if word, rest, err = cutQuoted(rest); word == "--" {
			break
		}
		flagName, _, hasValue := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		flag := command.Flags().Lookup(flagName)
		if flag == nil {
			return nil, "", fmt.Errorf("%s has no flag --%s; if the text starts with that, put -- before it", name, flagName)
		}
		if args = append(args, word); err == nil && !hasValue && flag.NoOptDefVal == "" {
			word, rest, err = cutQuoted(rest)
			args = append(args, word)
		}
	}
	return args, rest, err
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if at := strings.IndexFunc(text, unicode.IsSpace); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// cutQuoted is cutWord in which quotes hold spaces in. Nothing is expanded.
func cutQuoted(text string) (word, rest string, err error) {
	var (
		taken strings.Builder
		quote rune
	)
	for at, r := range text {
		switch {
		case quote == 0 && unicode.IsSpace(r):
			return taken.String(), strings.TrimSpace(text[at:]), nil
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		default:
			taken.WriteRune(r)
		}
	}
	if quote != 0 {
		return "", "", fmt.Errorf("a %c is not closed; to keep it as text, put the whole in the other kind of quotes", quote)
	}
	return taken.String(), "", nil
}

func typedWords(text string) (words []string, err error) {
	for text = strings.TrimSpace(text); text != "" && err == nil; {
		var word string
		word, text, err = cutQuoted(text)
		words = append(words, word)
	}
	return words, err
}
