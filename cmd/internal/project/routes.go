package project

import (
	"context"
	"fmt"
	"sync"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib/forge"
)

// Route says where one repository's results go.
type Route struct {
	// Destination is the repository's forge, or nil if it has none.
	Destination *runtime.Destination
	// Reason says why the result is a branch. It is empty for a pull request.
	Reason string
	// LacksToken says that this machine's login is all that is in the way.
	LacksToken bool
}

// Routes returns the route of each repository, without using the network.
func (p *Policy) Routes(ctx context.Context) []Route {
	routes := make([]Route, len(p.Plan.Repos))
	var finding sync.WaitGroup
	for i, repo := range p.Plan.Repos {
		finding.Go(func() { routes[i] = routeOf(git.RemoteURL(ctx, p.DirOf(repo), repo.Delivery.Remote), repo.Delivery) })
	}
	finding.Wait()
	return routes
}

func routeOf(url string, settings compiler.Delivery) (route Route) {
	if destination, ok := forge.Locate(url, settings); ok {
		route.Destination = &destination
	}
	switch {
	case settings.Mode == compiler.DeliverBranch:
		route.Reason = `the policy says deliver = "branch"`
	case url == "":
		route.Reason = fmt.Sprintf("there is no remote %s", settings.Remote)
	case route.Destination == nil:
		route.Reason = fmt.Sprintf("the remote %s is on no known forge", settings.Remote)
	default:
		if _, err := forge.Open(*route.Destination); err != nil {
			route.Reason, route.LacksToken = err.Error(), true
		}
	}
	return route
}
