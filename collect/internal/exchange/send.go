package exchange

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/klauspost/compress/gzip"

	"github.com/benchdb/benchdb/internal/formats"
	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/textout"
	"github.com/benchdb/benchdb/schema"
)

// pushError says that the remote did not take a push, though perhaps only because another came first.
type pushError struct{ error }

// send pushes the runs and exclusions that the index lacks. After an error, the index must be read anew.
func (e *Exchange) send(ctx context.Context) error {
	var lacking []store.Holding
	flipped := 0
	for _, ours := range e.holdings {
		theirs := e.index.find(ours)
		switch {
		case theirs == nil:
			lacking = append(lacking, ours)
		case ours.Exceeds(theirs.Holding) && e.faults[theirs.Commit] == nil: // one that could not be taken is not replaced
			lacking = append(lacking, ours)
		case e.flips[ours.ID] > theirs.Flips:
			theirs.Flips = e.flips[ours.ID]
			flipped++
		}
	}
	e.Unsent = len(lacking) + flipped
	if e.Unsent == 0 || e.NoPush {
		return nil
	}
	batches := inBatches(lacking, func(ours store.Holding) int64 { return ours.Results })
	if len(batches) == 0 { // the index goes alone
		batches = append(batches, nil)
	}
	for i, batch := range batches {
		e.report(i, len(batches), fmt.Sprintf("sending %d runs", len(batch)))
		sent, err := e.sendBatch(ctx, batch)
		if err != nil {
			return err
		}
		e.Sent += sent
		e.FlipsSent += flipped
		e.Unsent -= len(batch) + flipped
		flipped = 0
	}
	return nil
}

// sendBatch pushes some runs with the index, and returns how many of them were still there to send.
func (e *Exchange) sendBatch(ctx context.Context, batch []store.Holding) (int, error) {
	byID := map[int64]store.Holding{}
	for _, ours := range batch {
		byID[ours.ID] = ours
	}
	var sent []store.Holding
	records := e.db.Records(ctx, seq.Map(batch, func(ours store.Holding) int64 { return ours.ID })).Ahead()
	commits, err := e.remote.Commit(ctx, nil, func(yield func(git.File) error) error {
		return records(func(record schema.Record) error {
			file, err := fileOf(record)
			if err != nil {
				return err
			}
			sent = append(sent, byID[record.ID])
			return yield(file)
		})
	})
	if err != nil {
		return 0, err
	}
	lastRun := ""
	for i, ours := range sent {
		lastRun = commits[i]
		e.index.put(entry{Holding: ours, Flips: e.flips[ours.ID], Commit: lastRun})
	}
	parents := seq.Keep([]string{e.tip, lastRun}, func(hash string) bool { return hash != "" })
	file := git.File{Message: fmt.Sprintf("Index %d runs", len(e.index.entries)), Path: indexFile, Content: e.index.encode()}
	tip, err := e.remote.Commit(ctx, parents, seq.Of([]git.File{file}))
	if err != nil {
		return 0, err
	}
	if err := e.remote.Push(ctx, tip[0]); err != nil {
		return 0, cmp.Or(ctx.Err(), error(pushError{err}))
	}
	e.tip = tip[0]
	return len(sent), nil
}

func fileOf(record schema.Record) (git.File, error) {
	var content bytes.Buffer
	compressor := gzip.NewWriter(&content)
	_, err := formats.Writers()["json"](compressor, seq.Of([]schema.Record{record}))
	err = cmp.Or(err, compressor.Close())
	return git.File{Message: "Add run " + textout.Printable(record.UID), Path: runFile, Content: content.Bytes()}, err
}
