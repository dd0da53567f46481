package python

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/benchdb/benchdb/internal/test/testenv"
)

// The rest of the runner is tested through the command line, in cmd/benchdb.
func TestRunner_PassesItsOwnTests(t *testing.T) {
	interpreter := testenv.Program(t, cmp.Or(os.Getenv("BENCHDB_PYTHON"), "python3"))

	out, err := exec.CommandContext(t.Context(), interpreter, "-B", "-m", "unittest", "clocks_test").CombinedOutput()

	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
