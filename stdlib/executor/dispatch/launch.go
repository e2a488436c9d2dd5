package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	agentTool = "Agent"
	// launchTime is how long Claude Code gets to start a subagent that has been let through.
	launchTime = 20 * time.Second
)

// sessionTool rules on a tool call that is not from one of the plugin's subagents.
func (d Desk) sessionTool(ctx context.Context, event Event) Response {
	switch input := event.Input; event.Tool {
	case agentTool:
		if t := d.namedIn(input.text("prompt")); t != nil {
			return d.launch(ctx, t, input)
		} else if isSubagent(input.text("subagent_type")) {
			return deny("conductor has no open ticket for this. Its subagents work only on steps that are ready, and no step or gate can be skipped. For what is ready, run: %s", nextCommand)
		}
	case "SendMessage":
		if t := d.heldBy(input.text("to")); t != nil {
			return deny("Only conductor briefs the subagent of %s. Leave it to work, and run: %s", t.Node, nextCommand)
		}
	case "CronCreate", "ScheduleWakeup": // the prompt would come back as if it had been typed
		if strings.HasPrefix(strings.TrimSpace(input.text("prompt")), "/"+Prefix) {
			return deny("Only the user may type conductor's commands. Tell them what to type.")
		}
	case "Bash":
		command := strings.TrimSpace(input.text("command"))
		tickets, reports := strings.CutPrefix(command, reportCommand+" ")
		if command == nextCommand || reports && strings.Trim(tickets, "abcdefghijklmnopqrstuvwxyz0123456789._- ") == "" {
			return allow(nil)
		}
	}
	return Response{}
}

// launch replaces all that the orchestrator gave the Agent tool with what the ticket says.
//
// When a subagent starts, Claude Code names only its type. So of each type, one is let
// through at a time. One that is slow to start keeps its turn, since it would else be
// taken for the next, and its answer for that one's. Only its own ticket is tried again.
func (d Desk) launch(ctx context.Context, t *ticket, given toolInput) Response {
	waiting, cancel := context.WithTimeout(ctx, launchTime)
	defer cancel()
	var err error
	isThrough := await(waiting, func() (decided bool) {
		err = d.exclusively(ctx, func() error {
			if d.launching(t.Subagent) != nil {
				return nil
			}
			if decided = true; t.stage() != offered {
				return errors.New("a subagent has had it already")
			}
			return t.write(launchFile, "")
		})
		return decided || err != nil
	})
	if !isThrough && t.stage() != launched {
		err = errors.New("an earlier one of its type has to start first")
	}
	prompt := t.read(promptFile)
	if err == nil && prompt == "" {
		err = errors.New("it has been withdrawn")
	}
	if err != nil {
		return deny("No subagent is started for %s: %v. For what to do now, run: %s", t.ID, err, nextCommand)
	}
	launch := Launch{Subagent: t.Subagent, Description: t.Node + " (" + t.ID + ")", Prompt: prompt, Model: t.Model}
	_ = json.Unmarshal(given["run_in_background"], &launch.Background) // if it is not given, the default holds
	input, _ := json.Marshal(launch)                                   // it holds only strings and a flag
	return allow(input)
}

func (d Desk) launching(subagent string) *ticket {
	return d.find(func(t *ticket) bool { return t.Subagent == subagent && t.stage() == launched })
}

func (d Desk) exclusively(ctx context.Context, do func() error) error {
	lock := flock.New(d.path(launchLock))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	return errors.Join(do(), lock.Close())
}

// bind gives a subagent that starts the ticket that was let through for it.
func (d Desk) bind(ctx context.Context, event Event) error {
	if !d.Driven() || d.heldBy(event.AgentID) != nil {
		return nil
	}
	return d.exclusively(ctx, func() error {
		if t := d.launching(event.AgentType); t != nil {
			return errors.Join(t.write(transcriptFile, transcriptOf(event)), t.write(agentFile, event.AgentID))
		}
		return nil
	})
}
