package main

import (
	"strings"
	"testing"

	"github.com/benchdb/benchdb/internal/test/llmtest"
)

// These lists are in packages that only collect may import, and it names them when it refuses a choice.
func TestFlags_OfferTheChoicesThatCollectTakes(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	for _, c := range []struct{ args, choices []string }{
		{[]string{"ab", "a", "b", "--method", "nonsense"}, methods},
		{[]string{"ab", "a", "b", "--harness", "nonsense"}, harnesses},
		{[]string{"collect", "llm", "--endpoint", "a/cpu=" + new(llmtest.Server).Start(t), "--api", "nonsense"}, apis},
	} {
		out, _ := p.command(c.args...).CombinedOutput()
		if want := "choose from: " + strings.Join(c.choices, ", ") + "\n"; !strings.Contains(string(out), want) {
			t.Errorf("benchdb %q printed %q, want %q", c.args, out, want)
		}
	}
}
