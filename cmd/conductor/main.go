// Command conductor compiles a policy for coding agents and runs it.
package main

import (
	"os"

	"github.com/conductor/conductor/cmd/internal/cli"
)

func main() {
	deferCollection()
	os.Exit(cli.Main(os.Args[1:]))
}
