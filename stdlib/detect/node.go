package detect

import (
	"encoding/json"
	"strings"
)

type packageJSON struct {
	PackageManager       string
	Scripts              nodeScripts
	Dependencies         map[string]json.RawMessage
	DevDependencies      map[string]json.RawMessage
	OptionalDependencies map[string]json.RawMessage
	PeerDependencies     map[string]json.RawMessage
	Workspaces           json.RawMessage
}

func (p packageJSON) hasDependencies() bool {
	count := len(p.Dependencies) + len(p.DevDependencies) + len(p.OptionalDependencies) + len(p.PeerDependencies)
	return count > 0 || p.Workspaces != nil
}

// nodeManager is how one package manager is driven.
type nodeManager struct {
	lockFiles []string
	// installLocked obeys the lock file; installUnlocked writes none, if it can.
	installLocked, installUnlocked string
	// run and test start a script; beforeFlags hands flags on to it.
	run, test, beforeFlags string
	// buildMembers runs the build script of each package of a workspace.
	buildMembers string
	// alwaysInstalls is for a manager that runs no script before an install.
	alwaysInstalls bool
	ignore         []string
}

var (
	npm = nodeManager{
		lockFiles:     []string{"package-lock.json", "npm-shrinkwrap.json"},
		installLocked: "npm ci", installUnlocked: "npm install --no-package-lock",
		run: "npm run", test: "npm test", beforeFlags: "--",
		buildMembers: "npm run build --workspaces --if-present",
	}
	pnpm = nodeManager{
		lockFiles:     []string{"pnpm-lock.yaml"},
		installLocked: "pnpm install --frozen-lockfile", installUnlocked: "pnpm install --no-lockfile",
		run: "pnpm run", test: "pnpm run test",
		buildMembers: "pnpm --recursive run build",
	}
	yarnClassic = nodeManager{
		lockFiles:     []string{"yarn.lock"},
		installLocked: "yarn install --frozen-lockfile", installUnlocked: "yarn install --no-lockfile",
		run: "yarn run", test: "yarn test",
		buildMembers: "npm run build --workspaces --if-present", // Yarn 1 fails at a package without the script
	}
	yarnBerry = nodeManager{
		lockFiles:     []string{"yarn.lock"},
		installLocked: "yarn install --immutable", installUnlocked: "yarn install --no-immutable",
		run: "yarn run", test: "yarn test",
		buildMembers:   "yarn workspaces foreach --all --topological-dev run build",
		alwaysInstalls: true,
		ignore:         []string{".pnp.*", ".yarn/install-state.gz", ".yarn/unplugged/"},
	}
	// "bun test" is Bun's own runner, not the project's script.
	bun = nodeManager{
		lockFiles:     []string{"bun.lock", "bun.lockb"},
		installLocked: "bun install --frozen-lockfile", installUnlocked: "bun install --no-save",
		run: "bun run", test: "bun run test",
		buildMembers: "bun run --filter '*' build",
	}
)

func detectNode(project tree) (stack, bool) {
	if !project.has("package.json") {
		return stack{}, false
	}
	found := stack{name: "node", ignore: []string{"node_modules/", "/coverage/", "/.nyc_output/"}}
	var manifest packageJSON
	if json.Unmarshal([]byte(project.read("package.json")), &manifest) != nil {
		return found, true
	}
	manager := chooseNodeManager(project, manifest.PackageManager)
	found.ignore = append(found.ignore, manager.ignore...)
	found.test, found.start = manifest.Scripts.testCommand(manager), manifest.Scripts.startCommand(project, manager)
	if manifest.hasDependencies() || manager.alwaysInstalls || project.has("pnpm-workspace.yaml") {
		found.setup = manager.installUnlocked
		if project.has(manager.lockFiles...) {
			found.setup = manager.installLocked
		}
	}
	return found, true
}

// chooseNodeManager trusts packageManager over lock files, and npm's lock file
// least, since that is the one that gets made by accident.
func chooseNodeManager(project tree, declared string) nodeManager {
	name, version, _ := strings.Cut(declared, "@")
	switch {
	case name == "npm":
		return npm
	case name == "pnpm":
		return pnpm
	case name == "bun":
		return bun
	case name == "yarn" && strings.HasPrefix(version, "1."):
		return yarnClassic
	case name == "yarn":
		return yarnBerry
	case project.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return pnpm
	case project.has(bun.lockFiles...):
		return bun
	case project.has(".yarnrc.yml") || strings.Contains(project.sample("yarn.lock"), "\n__metadata:"):
		return yarnBerry
	case project.has("yarn.lock"):
		return yarnClassic
	default:
		return npm
	}
}
