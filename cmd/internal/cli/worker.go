package cli

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/worker"
)

func (a *app) workerCommand() *cobra.Command {
	var (
		service   fleet.Service
		executors []string
	)
	command := &cobra.Command{
		Use:   "worker [DIR...]",
		Short: "Do the steps of runs on Temporal, for the project here or in each DIR",
		Long: "Do the steps of runs that were started with --engine temporal. A worker serves only the projects that you name,\n" +
			"and runs the commands of any policy that comes sealed with its " + relay.KeyVariable + ".",
		Example: "  conductor worker\n  conductor worker ~/api ~/client --slots 8 --executor default",
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if service.Slots < 1 || service.Patience < time.Second {
				return errors.New("--slots must be at least 1, and --lost-after at least 1s")
			}
			if len(dirs) == 0 {
				dirs = []string{"."}
			}
			return a.work(cmd.Context(), service, dirs, executors)
		},
	}
	flags := command.Flags()
	flags.IntVar(&service.Slots, "slots", 4, "do up to `N` steps at once")
	flags.StringSliceVar(&executors, "executor", nil, "take the calls of executor `NAME` (repeatable; default: all of the policy's that work here)")
	flags.DurationVar(&service.Patience, "lost-after", time.Minute, "give a step to another worker once its own is silent for `DURATION`")
	flags.DurationVar(&service.Drain, "drain", 0, "when asked to stop, let steps go on for `DURATION` before they are interrupted")
	return a.withPolicyFlag(command)
}

func (a *app) work(ctx context.Context, service fleet.Service, dirs, executors []string) error {
	if err := errors.Join(refuseAgents(), a.needTemporal()); err != nil {
		return err
	}
	w, err := a.workplace(ctx)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		offer, err := a.offerOf(ctx, w, dir, executors)
		if err != nil {
			return err
		}
		release, err := offer.Occupy(ctx)
		if err != nil {
			return err
		}
		defer release() //nolint:errcheck // the lock goes with the process
		service.Offers = append(service.Offers, offer)
	}
	if err := a.connect(ctx, w); err != nil {
		return err
	}
	var printing sync.Mutex
	service.Version = version()
	service.Ready = func() {
		printing.Lock()
		defer printing.Unlock()
		for _, offer := range service.Offers {
			a.progressf("Serving %s, with the executors: %s", offer.Site.Project, strings.Join(offer.Executors, ", "))
		}
	}
	service.Began = func(ticket relay.Ticket) {
		printing.Lock()
		defer printing.Unlock()
		a.progressf("%s %s %s", time.Now().Format(time.TimeOnly), ticket.RunID, ticket.Node)
	}
	a.signals.notice = "Handing back the steps and stopping"
	a.signals.guard("worker")
	return w.Cluster.Serve(ctx, service)
}

// offerOf sets up the serving of the project in a folder.
func (a *app) offerOf(ctx context.Context, w *workplace, dir string, wanted []string) (offer fleet.Offer, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return offer, err
	}
	policy, err := a.loadPolicyFrom(dir, a.policy, nil)
	if err != nil {
		return offer, err
	}
	site, err := w.siteOf(ctx, policy)
	if err != nil {
		return offer, err
	}
	if err := requireSandboxForAgents(ctx, policy.Plan.Sandbox); err != nil { // a run brings its own policy, and so its own agents
		return offer, err
	}
	if reason := confine.Unavailable(ctx, policy.Plan.Sandbox); reason != "" {
		a.log.Warnf("Agents will run unconfined, and could read this worker's keys: %s", reason)
	}
	for _, route := range policy.Routes(ctx) {
		if route.LacksToken {
			a.log.Warnf("A run will wait for a person if this worker is to open its pull request: %s", route.Reason)
		}
	}
	var (
		compiling sync.Mutex
		plans     project.Compiler
	)
	offer.Host = w.NewHost(site, func(sources *lang.Sources) (*compiler.Plan, error) {
		compiling.Lock()
		defer compiling.Unlock()
		return plans.Compile(sources)
	})
	given := a.variables.read
	offer.Sensitive = func(plan *compiler.Plan, policyDir string) map[string]string {
		own := slices.DeleteFunc(slices.Clone(given), func(input lang.Input) bool {
			return !slices.ContainsFunc(plan.Sensitive, func(v compiler.SensitiveVariable) bool { return v.Name == input.Name })
		})
		values, err := project.Secrets(plan, policyDir, own)
		if err != nil {
			w.Log.Warn("a step that needs a sensitive variable will wait for a person", "error", err)
		}
		return values
	}
	offer.Executors, err = a.usableExecutors(ctx, w, policy, wanted)
	return offer, err
}

// usableExecutors takes a name that the policy here lacks on trust, since a run brings its own policy.
func (a *app) usableExecutors(ctx context.Context, w *workplace, policy *project.Policy, wanted []string) (usable []string, err error) {
	executors, names := &worker.Executors{Kinds: w.Kinds, PolicyDir: policy.Dir}, slices.Compact(slices.Sorted(slices.Values(wanted)))
	if wanted == nil {
		names = slices.Sorted(maps.Keys(policy.Plan.Executors))
	}
	for _, name := range names {
		var unusable error
		if planned := policy.Plan.Executors[name]; planned != nil {
			_, unusable = executors.Get(ctx, planned)
		}
		switch {
		case unusable == nil:
			usable = append(usable, name)
		case wanted != nil:
			return nil, unusable
		default:
			a.log.Warnf("This worker leaves out executor.%s: %v", name, errors.Unwrap(unusable))
		}
	}
	return usable, nil
}
