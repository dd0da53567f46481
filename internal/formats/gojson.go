package formats

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

var goEventSign = regexp.MustCompile(`(?m)^\{.*"Action"\s*:`)

func isGoJSON(head []byte) bool {
	return bytes.Contains(head, []byte(`"Action"`)) && goEventSign.Match(head)
}

// readGoJSON reads go test -json. Packages' events may be mixed, and a line of
// output may be split over several.
func readGoJSON(s *source) error {
	type event struct {
		Time                    time.Time
		Action, Package, Output string
	}
	type stream struct {
		*goParser
		partial string
	}
	all, streams := s.newRuns(), map[string]*stream{}
	var start time.Time
	err := s.lines(func(n int, line []byte) error {
		if !bytes.HasPrefix(line, []byte("{")) { // the compiler's messages come as plain text
			return nil
		}
		return decode(s, n, line, func(e event) error {
			if start.IsZero() {
				start = e.Time
			}
			if e.Action != "output" {
				return nil
			}
			p := streams[e.Package]
			if p == nil {
				p = &stream{goParser: newGoParser(all)}
				p.pkg, streams[e.Package] = e.Package, p
			}
			lines := strings.Split(p.partial+e.Output, "\n")
			p.partial = lines[len(lines)-1]
			if len(p.partial) > maxLine {
				return s.errorf(n, "a line of output is longer than the limit of 64 MiB")
			}
			for _, line := range lines[:len(lines)-1] {
				if err := p.line(n, []byte(strings.TrimSuffix(line, "\r"))); err != nil {
					return err
				}
			}
			return nil
		})
	})
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		err = cmp.Or(err, streams[name].line(0, []byte(streams[name].partial)), streams[name].endProcess())
	}
	if err != nil {
		return err
	}
	for _, run := range all.list {
		run.StartedAt = start
	}
	return all.finish()
}
