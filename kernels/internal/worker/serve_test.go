package worker_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/benchdb/benchdb/kernels/internal/worker"
)

// serve returns all that Serve writes for the given input.
func serve(t *testing.T, input string) string {
	t.Helper()
	var out strings.Builder
	if err := worker.Serve(t.Context(), backend{io.Discard}, strings.NewReader(input), &out); err != nil {
		t.Fatalf("Serve(%q): %v", input, err)
	}
	return out.String()
}

func TestServe_AnswersACallOutOfOrderWithAnErrorAndGoesOn(t *testing.T) {
	const (
		load    = `{"id":1,"call":"load","op":"add","shape":[1],"tensors":[{"dtype":"f32","shape":[2]}]}` + "\n" + one + two
		prepare = `{"id":2,"call":"prepare","impl":"plain"}` + "\n"
		unload  = `{"id":3,"call":"unload"}` + "\n"
	)
	for _, test := range []struct{ name, before, call, impl string }{
		{"unknown call", "", "dance", ""},
		{"open with no device", "", "open", ""},
		{"prepare before load", "", "prepare", "plain"},
		{"run before prepare", load, "run", "plain"},
		{"output before prepare", load, "output", "plain"},
		{"run of another impl", load + prepare, "run", "small"},
		{"run after unload", load + prepare + unload, "run", "plain"},
		{"prepare after unload", load + unload, "prepare", "plain"},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := fmt.Sprintf(`{"id":9,"call":%q,"impl":%q}`+"\n", test.call, test.impl)
			input := test.before + request + unload

			got := serve(t, input)

			want := `{"id":9,"error":"call \"` + test.call + `\" is unknown or out of order"}` + "\n" +
				`{"id":3}` + "\n"
			if !strings.HasSuffix(got, want) {
				t.Errorf("Serve(%q) wrote %q, want it to end in %q", input, got, want)
			}
		})
	}
}

func TestServe_RefusesAnOlderBenchdb(t *testing.T) {
	if got := serve(t, `{"id":1,"call":"hello","protocol":1}`+"\n"); !strings.Contains(got, "install both from one") {
		t.Errorf("Serve() wrote %q, want an error about releases", got)
	}
}

func TestServe_StopsAtALineThatIsNotJSON(t *testing.T) {
	err := worker.Serve(t.Context(), backend{io.Discard}, strings.NewReader("hello\n"), io.Discard)

	checkError(t, "Serve(hello)", err, "reading a request")
}
