//go:build !unix

package view

import "os"

func inBackground(*os.File) bool { return false }

func onSuspend(func(suspend func())) {}
