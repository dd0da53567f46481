package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/benchdb/benchdb/schema"
)

// printedBelowLog reads the last stretch of lines that have equally many commas, which may be a table of a program's own.
func printedBelowLog(name string, text *io.SectionReader) ([]schema.Record, error) {
	var table, tableEnd, stretch int64 // offsets
	commas := 0                        // in each line of the stretch
	err := eachLineStart(text, func(line []byte, from, to int64) {
		if count := bytes.Count(line, []byte(",")); count != commas {
			stretch, commas = from, count
		} else if count > 0 {
			table, tableEnd = stretch, to
		}
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if table == 0 { // it has been read from there
		return nil, nil
	}
	return printed(fmt.Sprintf("%s (from byte %d)", name, table), io.NewSectionReader(text, table, tableEnd-table))
}

// lineStartBytes is more than it takes to tell what a line is.
const lineStartBytes = 64 << 10

// eachLineStart calls visit with the start of each line, and the offsets of the whole line.
func eachLineStart(text *io.SectionReader, visit func(start []byte, from, to int64)) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(text, 0, text.Size()), lineStartBytes)
	var start []byte
	for from, to := int64(0), int64(0); ; {
		part, err := lines.ReadSlice('\n')
		if from == to {
			start = append(start[:0], part...)
		}
		to += int64(len(part))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil:
			visit(start, from, to)
			from = to
		case errors.Is(err, io.EOF):
			visit(start, from, to)
			return nil
		default:
			return err
		}
	}
}
