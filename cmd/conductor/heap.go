package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never read. It keeps the collector from running again and again while the
// heap is small.
var ballast []byte //nolint:unused // it only has to be there

// deferCollection puts off the first collection until the heap has 32 MiB, which most
// commands never reach. Making the ballast at once would itself start one.
func deferCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // the first is due at 4 MiB for each 100
	runtime.AddCleanup(new([64]byte), func(percent int) {
		ballast = make([]byte, 16<<20)
		debug.SetGCPercent(percent)
	}, usual)
}
