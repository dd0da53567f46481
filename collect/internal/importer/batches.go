package importer

import (
	"cmp"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/schema"
)

// Batches gathers small runs, so that they share the cost of passing from one core to another.
func Batches(records seq.Stream[schema.Record]) seq.Stream[[]schema.Record] {
	const (
		rowsEach      = 5000 // are stored in about 50 ms, and take a few megabytes
		samplesPerRow = 50   // take about as long to store as one result
	)
	return func(yield func([]schema.Record) error) error {
		var batch []schema.Record
		rows := 0
		err := records(func(r schema.Record) error {
			batch = append(batch, r)
			rows++
			for _, result := range r.Results {
				rows += 1 + len(result.Samples)/samplesPerRow
			}
			if rows < rowsEach {
				return nil
			}
			full := batch
			batch, rows = nil, 0
			return yield(full)
		})
		if batch == nil {
			return err
		}
		return cmp.Or(yield(batch), err)
	}
}
