package table

import (
	_ "embed" // the HTML template
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/benchdb/benchdb/internal/textout"
)

// mostRows is where a table for people ends.
const mostRows = 20000

// Sheet is a table made ready for people: spelled out, with constant columns
// folded into a heading.
type Sheet struct {
	Title   string
	Heading []string
	Columns []*SheetColumn
	Len     int
	Facets  []Facet // of each row
	Notes   []string
}

// Facet is what a page filters by.
type Facet struct{ Machine, Backend, Metric string }

// SheetColumn is one column of a [Sheet].
type SheetColumn struct {
	Header
	Numeric bool
	Texts   []string
	Values  []string // what numeric cells sort by
}

// Sheet reads the rows of t.
func (t *Table) Sheet() (*Sheet, error) {
	s, errFull := &Sheet{Title: t.Title}, errors.New("full")
	columns, known := make([]SheetColumn, len(t.Headers)), make([]bool, len(t.Headers))
	err := t.Rows(func(cells []Cell) error {
		if s.Len == mostRows {
			return errFull
		}
		s.Len++
		var facet Facet
		for i, cell := range cells {
			switch t.Headers[i].Key {
			case "machine":
				facet.Machine = cell.text
			case "backend":
				facet.Backend = cell.text
			case "metric":
				facet.Metric = cell.text
			}
			if c := &columns[i]; t.Headers[i].Title != "" {
				if cell.lazy != nil {
					cell = Text(cell.lazy.String())
				}
				value := ""
				if cell.numeric() {
					c.Numeric, value = true, strconv.FormatFloat(cell.number, 'g', 8, 64)
				}
				c.Texts = append(c.Texts, textout.Printable(cell.String()))
				c.Values = append(c.Values, value)
				known[i] = known[i] || !cell.unknown()
			}
		}
		s.Facets = append(s.Facets, facet)
		return nil
	})
	for _, note := range t.Notes {
		s.Notes = append(s.Notes, textout.Printable(note))
	}
	if errors.Is(err, errFull) {
		s.Notes = append(s.Notes, fmt.Sprintf("Only the first %d rows are shown; --format csv or json gives all.", mostRows))
	} else if err != nil {
		return nil, err
	}
	for i, h := range t.Headers {
		c := &columns[i]
		c.Header, c.Title = h, textout.Printable(h.Title)
		distinct := slices.Compact(slices.DeleteFunc(slices.Clone(c.Texts), func(text string) bool { return h.Sparse && text == "-" }))
		switch {
		case h.Title == "" || !known[i] && (h.Fold || h.Optional):
		case h.Fold && len(distinct) == 1:
			s.Heading = append(s.Heading, h.Title+": "+distinct[0])
		default:
			s.Columns = append(s.Columns, c)
		}
	}
	return s, nil
}

// Template defines "sheet", which renders a [Sheet] as an HTML fragment.
//
//go:embed sheet.html
var Template string

func (s *Sheet) write(w io.Writer, style Style, width int) error {
	if style == HTML {
		page, err := template.New("page").Parse(Template)
		if err != nil {
			return err
		}
		return page.Execute(w, s)
	}
	lines := s.Markdown
	if style == Terminal {
		lines = func() []string { return s.terminal(width) }
	}
	for _, line := range lines() {
		if _, err := io.WriteString(w, line+"\n"); err != nil {
			return err
		}
	}
	return nil
}
