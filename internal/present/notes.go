package present

import (
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/schema"
)

// Note is a label on a history, at the first run that it holds for.
type Note struct {
	Run  *schema.Run
	Text string
}

// Notes lays them out for people.
func Notes(notes []Note) *table.Table {
	return table.New("Notes", []table.Column[Note]{
		folded("machine", "machine", func(n Note) table.Cell { return table.Text(n.Run.Machine) }),
		both("", "at", func(n Note) table.Cell { return table.Text(Place(n.Run)) }),
		both("", "date", func(n Note) table.Cell { return commitDate(n.Run) }),
		both("", "note", func(n Note) table.Cell { return table.Text(n.Text) }),
	}, seq.Of(notes))
}
