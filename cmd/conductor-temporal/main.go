// Command conductor-temporal is conductor with Temporal's SDK, which would slow the start
// of every command. conductor hands over to it where it is needed.
package main

import (
	"os"

	"github.com/conductor/conductor/cmd/internal/cli"
	"github.com/conductor/conductor/runtime/temporal"
)

func main() { os.Exit(cli.MainWith(os.Args[1:], temporal.Dial)) }
