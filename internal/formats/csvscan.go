package formats

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/benchdb/benchdb/internal/textout"
	"github.com/benchdb/benchdb/schema"
)

// How a CSV file is spelled: its separator, its header and its numbers.

var csvSeparators = []rune{',', ';', '\t', '|'}

func isCSV(head []byte) bool {
	_, found := findLayout(head)
	return found && !isJSON(head) && !bytes.Contains(head, []byte{0})
}

type csvLayout struct {
	separator  rune
	header     []string
	headerLine int
	bareCR     bool // its lines end in a carriage return alone
	// amongLogs says that a line which is no row is passed over.
	amongLogs bool
}

func (l csvLayout) reader(r io.Reader) (*csv.Reader, *rowGuard) {
	if l.bareCR {
		r = transform.NewReader(r, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	guard := &rowGuard{in: bufio.NewReader(r), separator: byte(l.separator)}
	reader := csv.NewReader(guard)
	reader.Comma = l.separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = l.separator != '\t'
	return reader, guard
}

// filled trims a row's cells, and counts those that are not empty.
func filled(row []string) (count int) {
	for i, cell := range row {
		row[i] = norm.NFC.String(textout.Undefuse(strings.TrimSpace(cell)))
		if row[i] != "" {
			count++
		}
	}
	return count
}

// findLayout looks for a row of names that is followed by rows of its width
// with numbers in them. Titles and notes above it have none, or are narrower.
func findLayout(head []byte) (best csvLayout, found bool) {
	bestScore := 0
	for _, separator := range csvSeparators {
		l := csvLayout{separator: separator, bareCR: !bytes.Contains(head, []byte{'\n'})}
		reader, guard := l.reader(bytes.NewReader(head))
		reader.LazyQuotes = true
		var rows [][]string
		var lines []int
		for len(rows) < 100 {
			guard.nextRow()
			row, err := reader.Read()
			if err != nil {
				break
			}
			if line, _ := reader.FieldPos(0); filled(row) > 0 {
				rows, lines = append(rows, row), append(lines, line)
			}
		}
		for i, row := range rows[:min(len(rows), 30)] {
			names := filled(row)
			if slices.ContainsFunc(row, isQuantity) || names == 1 && (i > 0 || !namesValue(row[0])) {
				continue
			}
			score := 0
			for _, below := range rows[i+1 : min(len(rows), i+6)] {
				if len(below) == len(row) && slices.ContainsFunc(below, isQuantity) {
					score = names
				}
			}
			if slices.ContainsFunc(row, namesValue) {
				score += names
			}
			if score > bestScore {
				best, bestScore = csvLayout{separator: separator, header: row, headerLine: lines[i], bareCR: l.bareCR}, score
			}
		}
	}
	return best, bestScore > 0
}

// rows calls each with every row below the header that has any text, padded to the header's width.
func (l csvLayout) rows(s *source, each func(line int, row []string) error) error {
	reader, guard := l.reader(s.text())
	reader.ReuseRecord = true
	for {
		guard.nextRow()
		row, err := reader.Read()
		if guard.err != nil {
			return s.errorf(guard.row.line, "%w", guard.err)
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			if bad.Line < l.headerLine || l.amongLogs && errors.Is(bad.Err, csv.ErrBareQuote) {
				continue
			}
			return s.errorf(bad.StartLine, "%w", bad.Err)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return s.errorf(0, "%w", err)
		}
		line, _ := reader.FieldPos(0)
		if err := maxName.check("a cell", longestName(schema.Series{}, row...)); err != nil {
			return s.errorf(line, "%w", err)
		}
		count := filled(row)
		switch width := len(l.header); {
		case line <= l.headerLine || count == 0 || slices.Equal(row, l.header) || count == 1 && strings.HasPrefix(row[0], "#"):
			continue
		case l.amongLogs && len(row) <= width/2:
			s.warnf(line, "this is no row of the table, and was passed over")
			continue
		case len(row) > width && filled(row[width:]) > 0:
			return s.errorf(line, "%d cells, but the header has %d", len(row), width)
		case len(row) < width:
			row = append(row, make([]string, width-len(row))...)
		}
		if err := each(line, row); err != nil {
			return err
		}
	}
}
