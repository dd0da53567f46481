package formats

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchdb/benchdb/schema"
)

// benchdb's own JSON is an array of runs, one to a line, that loses nothing.

const nativeVersion = 1

type nativeRecord struct {
	Version int `json:"benchdb_export"`
	schema.Record
}

// nativeRun and nativeResult are a [nativeRecord] as it is read: their lists hide the records' own.
type nativeRun struct {
	nativeRecord
	Results stream `json:"results"`
}

type nativeResult struct {
	schema.Result
	Samples nativeSamples `json:"samples"`
}

type nativeSamples struct{ chunks[schema.Sample] }

func (list *nativeSamples) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var sample schema.Sample
	return eachItem(dec, func() error {
		sample = schema.Sample{}
		err := json.UnmarshalDecode(dec, &sample)
		list.add(sample)
		return err
	})
}

func nativeFormat() format {
	return format{name: "json", json: &jsonForm{anyPath("[] benchdb_export", "benchdb_export"), readNative}}
}

// readNative holds one run in memory at a time, so the file may be larger than a harness's.
func readNative(s *source) error {
	n := 0
	return s.documents(jsonDialect{exported: true}, func(r *jsonReader) error {
		if r.dec.PeekKind() != '[' {
			return s.errorf(r.lineAt(r.dec.InputOffset()), "not an array of runs")
		}
		file := stream(func(dec *jsontext.Decoder) error {
			return eachItem(dec, func() error {
				n++
				return readNativeRun(s, dec, n)
			})
		})
		return r.decode(&file)
	})
}

// readNativeRun emits the file's nth run.
func readNativeRun(s *source, dec *jsontext.Decoder, n int) error {
	defer s.enter(nextOffset(dec))()
	var run nativeRun
	record := &run.Record
	run.Results = entries(s, func(r nativeResult) error {
		r.Result.Samples = r.Samples.slice()
		record.Results = append(s.withRoom(record.Results), r.Result)
		return nil
	})
	if err := json.UnmarshalDecode(dec, &run); err != nil {
		return err
	}
	err := checkRecord(*record)
	if run.Version != nativeVersion {
		err = fmt.Errorf("export version %d; this benchdb reads %d", run.Version, nativeVersion)
	}
	if err != nil {
		return explained{s.errorf(0, "run %d: %w", n, err)}
	}
	if err := s.emit(*record); err != nil {
		return explained{err}
	}
	return nil
}

func checkRecord(r schema.Record) error {
	if r.UID == "" || r.Source == "" || r.RecordedAt.IsZero() || r.Status != schema.Complete && r.Status != schema.Interrupted {
		return errors.New("its uid, source, status or recorded_at is missing")
	}
	for _, result := range r.Results {
		if result.Benchmark == "" || !result.Status.Valid() || !result.Better.Valid() {
			name := shorten(result.Name(), quotedBytes)
			return fmt.Errorf("%q has no valid benchmark, status or better", name)
		}
	}
	return nil
}
