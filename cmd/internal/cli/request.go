package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// maxTaskSize is in bytes.
const maxTaskSize = 1 << 20

// request holds the flags that `plan` and `apply` share.
type request struct {
	// onWorkers says that the run is for Temporal, so this machine needs no executor or token.
	onWorkers       bool
	taskFile, issue string
	answers         []string
	tier            string
	signals         []string
	fixBase         bool
	// ticket is an issue that has been read already.
	ticket *runtime.Issue
	caps
}

func (r *request) registerSource(flags *pflag.FlagSet) {
	flags.StringVar(&r.taskFile, "task-file", "", "read the task from `FILE`, or from stdin for -")
	flags.StringVar(&r.issue, "issue", "", "take the task from the issue `REF`: a URL, a key such as ENG-123, or a number")
}

func (r *request) registerSignals(flags *pflag.FlagSet) {
	flags.StringSliceVar(&r.signals, "signal", nil, "give a signal, as `NAME=VALUE` (repeatable)")
}

func (r *request) registerTask(flags *pflag.FlagSet) {
	r.registerSource(flags)
	flags.StringArrayVar(&r.answers, "answer", nil, "answer one of the shaper's questions with `TEXT` (repeatable)")
}

func (r *request) register(flags *pflag.FlagSet) {
	r.registerTask(flags)
	flags.StringVar(&r.tier, "tier", "", "use the tier `NAME`")
	r.registerSignals(flags)
	registerFixBase(flags, &r.fixBase)
	r.caps.register(flags)
}

func registerFixBase(flags *pflag.FlagSet, value *bool) {
	flags.BoolVar(value, "fix-base", false, "go on although the tests fail on the base commit, as when the task is to mend them")
}

// task returns "" if none is given, or if it is to come from an issue.
func (r *request) task(args []string, stdin io.Reader) (string, error) {
	var source io.Reader
	switch {
	case len(args) > 1:
		return "", fmt.Errorf("a task is one argument, and there are %d; put it in quotes", len(args))
	case len(args) == 1 && r.taskFile+r.issue != "", r.taskFile != "" && r.issue != "":
		return "", errors.New("give the task in one way: as an argument, with --task-file or with --issue")
	case len(args) == 1 && issueName().MatchString(args[0]):
		return "", fmt.Errorf("%s names an issue, which agents cannot look up; to take the task from it, pass --issue %[1]s", view.Word(args[0]))
	case len(args) == 1 && fileName().MatchString(args[0]):
		return "", fmt.Errorf("%s names a file; to take the task from it, pass --task-file %[1]s", view.Word(args[0]))
	case len(args) == 1:
		source = strings.NewReader(args[0])
	case r.taskFile == "":
		return "", nil
	case r.taskFile == "-":
		source = stdin
	default:
		file, err := os.Open(r.taskFile)
		if err != nil {
			return "", fmt.Errorf("read the task: %w", err)
		}
		defer file.Close() //nolint:errcheck // it was only read
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxTaskSize+1))
	if err != nil {
		return "", fmt.Errorf("read the task: %w", err)
	}
	return taskText(data)
}

// issueName matches an issue's key, number or URL with no other word, which nobody means as a task.
var issueName = lazy.Regexp(`^(([\w./-]+)?#\d+|(linear:|jira:)?[A-Z][A-Z0-9]*-\d+|https?://\S+)$`)

func taskText(data []byte) (string, error) {
	if len(data) > maxTaskSize {
		return "", fmt.Errorf("the task is over the limit of %d MiB; commit the long part as a file, and name that in the task", maxTaskSize>>20)
	}
	text, err := lang.DecodeText(data)
	if err != nil {
		return "", fmt.Errorf("read the task: %w", err)
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("the task is empty")
	}
	return text, nil
}

func (r *request) givenSignals(plan *compiler.Plan) (compiler.Signals, error) {
	given := compiler.Signals{}
	for _, pair := range r.signals {
		name, text, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		value, err := decimal.NewFromString(strings.TrimSpace(text))
		if _, repeated := given[name]; repeated {
			return nil, fmt.Errorf("--signal gives %s twice", name)
		} else if err != nil || strings.ContainsAny(text, "eE") {
			return nil, fmt.Errorf("--signal takes NAME=NUMBER, such as risk=2.5, and not %q", pair)
		}
		given[name] = value
	}
	return given, plan.CheckSignals(given)
}

func findTier(plan *compiler.Plan, name string) (*compiler.Tier, error) {
	if tier := plan.Tier(name); tier != nil {
		return tier, nil
	}
	return nil, fmt.Errorf("this policy has no tier called %q. %s", name, lang.Suggest(name, plan.TierNames()))
}

// settle returns the classification if the flags or the policy settle it, and otherwise nil.
func (r *request) settle(plan *compiler.Plan, given compiler.Signals) (*machine.Classification, error) {
	var settled *machine.Classification
	if len(given) > 0 && len(plan.MissingSignals(given)) == 0 {
		scored, err := machine.Classify(plan, given, machine.BySignals)
		if err != nil {
			return nil, err
		}
		settled = &scored
	}
	switch {
	case r.tier == "" && (settled != nil || len(plan.Tiers) > 1):
		return settled, nil
	case r.tier == "":
		return &machine.Classification{Tier: plan.Tiers[0].Name, By: machine.ByOnlyTier}, nil
	case settled == nil:
		settled = &machine.Classification{}
	}
	if settled.Tier != r.tier {
		settled.Tier, settled.By = r.tier, machine.ByTierFlag
	}
	_, err := findTier(plan, r.tier)
	return settled, err
}

// unsettled says how to settle a tier.
func unsettled(plan *compiler.Plan, given compiler.Signals) error {
	advice := "choose one with --tier (" + strings.Join(plan.TierNames(), ", ") + ")"
	if missing := plan.MissingSignals(given); len(missing) > 0 {
		advice += ", or give --signal NAME=VALUE for " + strings.Join(missing, ", ")
	}
	return errors.New("the task's tier is not settled; " + advice)
}

// caps are the flags that change a budget.
type caps struct {
	flags *pflag.FlagSet
	usd   float64
	calls int
	time  time.Duration
}

func (c *caps) register(flags *pflag.FlagSet) {
	c.flags = flags
	flags.Float64Var(&c.usd, "budget", 0, "cap the whole run at `USD` dollars")
	flags.IntVar(&c.calls, "max-calls", 0, "cap the whole run at `N` model calls")
	flags.DurationVar(&c.time, "max-time", 0, "cap the whole run's working time at `DURATION`, such as 8h")
}

func (c *caps) checkCaps() error {
	for name, value := range map[string]float64{"budget": c.usd, "max-calls": float64(c.calls), "max-time": c.time.Seconds()} {
		if c.flags.Changed(name) && (value <= 0 || math.IsNaN(value) || math.IsInf(value, 0)) {
			return fmt.Errorf("--%s must be more than 0", name)
		}
	}
	return nil
}

func (c *caps) applyTo(budget machine.Budget) machine.Budget {
	if c.usd > 0 {
		budget.USD = c.usd
	}
	if c.calls > 0 {
		budget.Calls = c.calls
	}
	if c.time > 0 {
		budget.Seconds = c.time.Seconds()
	}
	return budget
}

func (c *caps) budgetOf(tier *compiler.Tier) machine.Budget { return c.applyTo(machine.BudgetOf(tier)) }
