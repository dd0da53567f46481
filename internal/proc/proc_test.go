package proc_test

import (
	"slices"
	"testing"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/proc"
)

func TestSplit_BreaksWordsAndExpandsNothing(t *testing.T) {
	for line, want := range map[string][]string{
		"  sort \t -n  ":     {"sort", "-n"},
		`echo 'a b' "c d"`:   {"echo", "a b", "c d"},
		`echo a\ b "c\"d"`:   {"echo", "a b", `c"d`},
		`echo ''`:            {"echo", ""},
		"echo $HOME ~ *.go":  {"echo", "$HOME", "~", "*.go"},
		"ls | wc > count.md": {"ls", "|", "wc", ">", "count.md"},
	} {
		if got, err := proc.Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestSplit_RejectsAnEmptyOrUnfinishedLineAsMisuse(t *testing.T) {
	for _, line := range []string{"", " \t", `echo 'a`, `echo "a`, `echo a\`} {
		if got, err := proc.Split(line); !misuse.Is(err) {
			t.Errorf("Split(%q) = %q, %v; want a usage error", line, got, err)
		}
	}
}
