package formats

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/seq"
)

// headBytes is how much of a file detection looks at at a time. Every harness shows its structure far sooner.
const headBytes = 1 << 20

// jsonStart matches an object or a list of them, and not a message such as "[info] ready".
var jsonStart = regexp.MustCompile(`^\s*(\{\s*("|\}|$)|\[\s*([\[{\]]|"[^"\n]*"\s*,|$))`)

func isJSON(head []byte) bool { return jsonStart.Match(head) }

func (s *source) head() ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(s.text(), headBytes))
	if err != nil {
		return nil, s.errorf(0, "%w", err)
	}
	return head, nil
}

// read finds the file's format, and emits its runs.
func (s *source) read() error {
	head, err := s.head()
	switch trimmed := bytes.TrimSpace(head); {
	case err != nil:
		return err
	case len(trimmed) == 0 && len(head) < headBytes:
		return fmt.Errorf("%s: %w: the file is empty", s.name, ErrNoResults)
	case s.isGzip():
		return fmt.Errorf("%s: %w: it is compressed; try `zcat FILE | benchdb import -`", s.name, ErrNoResults)
	case string(trimmed) == "[]": // as an export of no runs is
		return fmt.Errorf("%s: %w: the file is an empty list", s.name, ErrNoResults)
	}
	d := &detector{source: s, formats: seq.Keep(all(), func(f format) bool { return s.From == "" || f.name == s.From })}
	readings, err := d.detect(head)
	if err != nil {
		return err
	}
	return s.readAll(readings)
}

func (s *source) isGzip() bool {
	magic := make([]byte, 2)
	_, _ = s.data.ReadAt(magic, 0) // a shorter file is not
	return string(magic) == "\x1f\x8b"
}

// readAll reads the output of each harness that shares a log, as those of cargo bench do. One of them must find something.
func (s *source) readAll(readings []reading) (err error) {
	found := false
	for _, r := range readings {
		if err = s.as(r); err != nil && !errors.Is(err, ErrNoResults) {
			return err
		}
		found = found || err == nil
	}
	if found {
		return nil
	}
	return err
}

// detector asks the formats which of them an input is in.
//
// It tries JSON, then a known tool's table, then a console's lines, and last any table. So a harness may print a summary above its file.
type detector struct {
	*source
	formats []format
	outliner
	// offset and line are those of the window that is being looked at.
	offset int64
	line   int
	// consoles names the formats that were told by their lines.
	consoles []string
	// damage is what was wrong with JSON at the start of the input.
	damage error
}

func (d *detector) detect(head []byte) ([]reading, error) {
	if d.isLog = !isJSON(head) && timestamped.Match(head); d.isLog {
		var err error
		if head, err = d.head(); err != nil {
			return nil, err
		}
	}
	d.line = 1
	readings, err := d.inWindow(head)
	if err != nil || readings != nil && len(head) < headBytes {
		return readings, err
	}
	remedy := d.remedy(head)
	switch {
	case readings == nil && (d.From == "" && remedy == "" || d.From == csvName) && isCSV(head):
		return []reading{{csvName, readCSV}}, nil
	case d.damage == nil && !bytes.Contains(head, []byte{0}) && len(head) == headBytes:
		readings, err = d.pastHead(readings)
	}
	switch {
	case err != nil || readings != nil:
		return readings, err
	case d.From != "":
		return d.insist(head)
	case remedy != "":
		return nil, fmt.Errorf("%s: %w that can be read: %s", d.name, ErrNoResults, remedy)
	case d.damage != nil:
		return nil, fmt.Errorf("%s: %w: its JSON is cut short or damaged before its format shows: %w", d.name, ErrNoResults, briefError{d.damage})
	}
	if pastLimit := d.survey(head); pastLimit != nil {
		return nil, fmt.Errorf("%w; so it has %w", pastLimit, ErrNoResults)
	}
	return nil, fmt.Errorf("%s: %w: unknown format; name one with --from: %s", d.name, ErrNoResults, strings.Join(Names(), ", "))
}

func (d *detector) inWindow(window []byte) ([]reading, error) {
	if readings, err := d.inJSON(window); err != nil || readings != nil {
		return readings, err
	}
	if readings, err := d.inTable(window); err != nil || readings != nil {
		return readings, err
	}
	return d.inConsole(window), nil
}

// pastHead looks through a long log, a window at a time. Given some console's readings, it adds those of others.
func (d *detector) pastHead(readings []reading) ([]reading, error) {
	if d.banner > 0 || readings != nil && !d.isConsole(readings[0].name) {
		return readings, nil
	}
	// Windows overlap, so that one holds the start of any value whole.
	step := headBytes / 2
	in := bufio.NewReaderSize(d.source.text(), headBytes)
	for {
		window, _ := in.Peek(headBytes)
		if len(window) < headBytes {
			return readings, d.stopped()
		}
		if readings != nil { // only lines are looked for now
			step = headBytes - int(maxName)
		}
		passed := step + bytes.IndexByte(window[step:], '\n') + 1
		if passed == step { // in the midst of a long line
			passed = headBytes - 1
		}
		d.offset, d.line = d.offset+int64(passed), d.line+bytes.Count(window[:passed], []byte("\n"))
		_, _ = in.Discard(passed) // they are in the buffer
		window, _ = in.Peek(headBytes)
		if readings != nil {
			isNew := func(r reading) bool {
				return !slices.ContainsFunc(readings, func(o reading) bool { return o.name == r.name })
			}
			readings = append(readings, seq.Keep(d.inConsole(window), isNew)...)
			continue
		}
		var err error
		if readings, err = d.inWindow(window); err != nil || readings != nil && !d.isConsole(readings[0].name) {
			return readings, err
		}
	}
}

func (d *detector) isConsole(name string) bool { return slices.Contains(d.consoles, name) }

// only returns the one reading of an input that some formats claim.
func (d *detector) only(readings []reading) ([]reading, error) {
	if len(readings) > 1 {
		return nil, fmt.Errorf("%s has the structure of both %s and %s; name one with --from", d.name, readings[0].name, readings[1].name)
	}
	return readings, nil
}

// inJSON finds the first value at the start of a line that a format claims.
func (d *detector) inJSON(window []byte) ([]reading, error) {
	start := len(assignment.Find(window))
	for isFirst := d.offset == 0; start < len(window); isFirst = false {
		rest, length := window[start:], 0
		if mayOpenJSON(rest) {
			o, valueLength, err := d.outline(rest)
			var readings []reading
			for _, f := range d.formats {
				if f.json != nil && f.json.claims(o) {
					readings = append(readings, reading{f.name, f.json.read})
				}
			}
			if readings != nil {
				d.banner = d.offset + int64(start)
				return d.only(readings)
			}
			if length = valueLength; isFirst && err != nil && (len(window) < headBytes || !errors.Is(err, errCutShort)) {
				d.damage = err
			}
		}
		length = max(length, len(rest)-len(bytes.TrimLeft(rest, " \t\r\n"))+1) - 1
		end := bytes.IndexAny(rest[min(length, len(rest)):], "\r\n")
		if end < 0 {
			break
		}
		start += length + end + 1
	}
	return nil, nil
}

// assignment is what makes a script of JSON.
var assignment = regexp.MustCompile(`^\s*window\.\w+\s*=`)

func mayOpenJSON(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && isJSON(text[:min(len(text), 1024)])
}

// linesWith yields each line that has the marker, with its offset.
func linesWith(window []byte, marker string, yield func(line []byte, offset int) bool) {
	for from := 0; from < len(window); {
		at := bytes.Index(window[from:], []byte(marker))
		if at < 0 {
			return
		}
		start := from + bytes.LastIndexAny(window[from:from+at], "\r\n") + 1
		end := len(window)
		if length := bytes.IndexAny(window[start:], "\r\n"); length >= 0 {
			end = start + length
		}
		if from = end + 1; !yield(window[start:end], start) {
			return
		}
	}
}

// inTable finds a header that a format claims. A user who says what the columns mean gets the general reader.
func (d *detector) inTable(window []byte) ([]reading, error) {
	var readings []reading
	for _, f := range d.formats {
		if f.table == nil || d.CSV.namesColumns() && d.From == "" && f.name != csvName {
			continue
		}
		linesWith(window, f.table.marker, func(line []byte, offset int) bool {
			layout, found := headerIn(line, f.table.claims)
			if found {
				layout.headerLine = d.line + bytes.Count(window[:offset], []byte("\n"))
				layout.bareCR = !bytes.Contains(window, []byte("\n"))
				readings = append(readings, reading{f.name, func(s *source) error { return f.table.read(s, layout) }})
			}
			return !found
		})
		if readings != nil && f.name == csvName { // benchdb's own export, whose names and notes may look like anything
			return readings, nil
		}
	}
	return d.only(readings)
}

func headerIn(line []byte, claims func([]string) bool) (csvLayout, bool) {
	for _, separator := range csvSeparators {
		if count := bytes.Count(line, []byte{byte(separator)}); count == 0 || count >= maxColumns {
			continue
		}
		reader := csv.NewReader(bytes.NewReader(line))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		if header, err := reader.Read(); err == nil && filled(header) > 1 && claims(header) {
			return csvLayout{separator: separator, header: header}, true
		}
	}
	return csvLayout{}, false
}

// inConsole finds every format that has a line of its own.
func (d *detector) inConsole(window []byte) (readings []reading) {
	window = colourCode.ReplaceAll(window, nil)
	for _, f := range d.formats {
		found := false
		for i := 0; f.console != nil && i < len(f.console.markers) && !found; i++ {
			linesWith(window, f.console.markers[i], func(line []byte, _ int) bool {
				found = f.console.sign.Match(cleanLine(line))
				return !found
			})
		}
		if found {
			readings, d.consoles = append(readings, reading{f.name, f.console.read}), append(d.consoles, f.name)
		}
	}
	return readings
}

// remedy returns how to make a harness write something that can be read, if head is its output.
func (d *detector) remedy(head []byte) string {
	const enough = 64 << 10
	if isJSON(head) {
		return ""
	}
	for _, text := range [][]byte{head[:min(len(head), enough)], head[max(0, len(head)-enough):]} {
		text = colourCode.ReplaceAll(text, nil)
		for _, f := range d.formats {
			if f.unreadable != nil && f.unreadable.sign.Match(text) {
				return "this is what " + f.name + " prints for people; " + f.unreadable.remedy
			}
		}
	}
	return ""
}

// insist returns the reading of a format that was named, and did not claim the input. It can say best what is wrong.
func (d *detector) insist(head []byte) ([]reading, error) {
	f := d.formats[0]
	layout, isTable := findLayout(head)
	switch {
	case f.name == csvName:
		return []reading{{f.name, readCSV}}, d.survey(head)
	case f.json != nil && (isJSON(head) || f.console == nil && (f.table == nil || !isTable)):
		return []reading{{f.name, f.json.read}}, nil
	case f.console != nil:
		return []reading{{f.name, f.console.read}}, nil
	case isTable:
		return []reading{{f.name, func(s *source) error { return f.table.read(s, layout) }}}, nil
	}
	return nil, d.errorf(0, "%w: no header row with numbers below it", ErrNoResults)
}

// survey finds the first line of a text that is past the limits of a console's output or of CSV, which may be what hid the format.
func (s *source) survey(head []byte) error {
	if isJSON(head) || bytes.Contains(head, []byte{0}) {
		return nil
	}
	return s.lines(func(n int, line []byte, rest io.Reader) error {
		tooWide := func(separator rune) bool { return bytes.Count(line, []byte{byte(separator)}) >= maxColumns }
		switch {
		case rest != nil:
			return s.errorf(n, "%w", maxLine.exceeded("the line"))
		case len(line) >= maxColumns && slices.ContainsFunc(csvSeparators, tooWide):
			return s.errorf(n, "%w", tooMany("columns", maxColumns))
		}
		return nil
	})
}
