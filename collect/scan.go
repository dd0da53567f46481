package collect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/misuse"
)

// mostProblems bounds the combinations of all scans, so that a mistyped step is refused before it fills the memory.
const mostProblems = 10000

// parseScan reads NAME=A,B,C or NAME=FROM..TO[:STEP]. A range is cut short just past mostProblems.
func parseScan(scan string) (name string, values []string, err error) {
	name, list, _ := strings.Cut(scan, "=")
	bad := misuse.Errorf("bad param-scan %q: want NAME=A,B,C or NAME=FROM..TO[:STEP]", scan)
	if name == "" || list == "" {
		return "", nil, bad
	}
	span, stepText, _ := strings.Cut(list, ":")
	fromText, toText, isRange := strings.Cut(span, "..")
	from, fromErr := strconv.ParseFloat(fromText, 64)
	if !isRange || fromErr != nil {
		for value := range strings.SplitSeq(list, ",") {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		return name, values, nil
	}
	to, toErr := strconv.ParseFloat(toText, 64)
	step, stepErr := strconv.ParseFloat(cmp.Or(stepText, "1"), 64)
	if toErr != nil || stepErr != nil || !(step > 0 && from <= to) {
		return "", nil, bad
	}
	// Three steps of 0.1 come to a little more than 0.3. That is still within the range, and is spelled 0.3.
	const soundDigits = 15
	slack := step / 1e9
	for i := 0.0; from+i*step <= to+slack && i <= mostProblems; i++ {
		values = append(values, strconv.FormatFloat(from+i*step, 'g', soundDigits, 64))
	}
	return name, values, nil
}
