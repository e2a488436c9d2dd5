package results_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/check/internal/results"
)

// From Cargo 1.95, less a backtrace. The failing test prints a result of its own.
const cargoOutput = `     Running unittests src/lib.rs (target/debug/deps/calc-c6626fb655a8d231)

running 4 tests
test tests::adds ... ok
test tests::overflows - should panic ... ok
test tests::fails ... FAILED
test tests::skipped ... ignored, slow

failures:

---- tests::fails stdout ----
test tests::forged ... ok

thread 'tests::fails' (23400) panicked at src/lib.rs:8:59:

failures:
    tests::fails

test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.38s

     Running tests/api.rs (target/debug/deps/api-14943844c8ca6ed4)

running 1 test
test outside ... ok

test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s
`

func TestCargo(t *testing.T) {
	var run results.Run
	stream := results.NewStream(&run, project())
	if _, err := stream.Write([]byte(cargoOutput)); err != nil {
		t.Fatal(err)
	}
	stream.End()
	for name, want := range map[string]results.Outcome{
		"tests::adds": results.Passed, "overflows": results.Passed, "tests/api.rs::outside": results.Passed,
		"src/lib.rs > tests > fails": results.Failed, "tests::skipped": results.Skipped,
	} {
		found, _ := run.Find(name)
		if len(found) != 1 || found[0].Outcome != want || want == results.Failed && !strings.Contains(found[0].Output, "panicked") {
			t.Errorf("%s is %+v, want the outcome %d", name, found, want)
		}
	}
	if len(run.Tests) != 5 {
		t.Errorf("found %+v", run.Tests)
	}
}
