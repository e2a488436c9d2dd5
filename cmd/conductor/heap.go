package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// deferCollection puts off the first collection until the heap has 32 MiB, which most
// commands never reach.
func deferCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // the first is due at 4 MiB for each 100
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
