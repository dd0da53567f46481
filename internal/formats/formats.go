// Package formats reads other tools' result files, and writes results out.
// Each format has a file of its own, and a line in [all].
package formats

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/rename"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/schema"
)

// format is one tool's ways to write its results. Its own file says how each is recognised and read.
type format struct {
	name string
	// isFresh says that the tool writes as it measures, so a new file of its is most likely of this machine.
	isFresh bool

	json    *jsonForm
	table   *tableForm
	console *consoleForm
	folder  *folderForm
	// unreadable is its output that holds too little to store.
	unreadable *unreadableForm
	correction *rename.Correction
}

// jsonForm is told by the keys of its first value, and where they lie.
type jsonForm struct {
	claims func(*outline) bool
	read   func(*source) error
}

// tableForm is CSV, told by its header. The marker is some text that the header's line must have.
type tableForm struct {
	marker string
	claims func(header []string) bool
	read   func(*source, csvLayout) error
}

// consoleForm is told by one line of its results, which must have one of the markers. Lines that are not its own are a log.
type consoleForm struct {
	markers []string
	sign    *regexp.Regexp
	read    func(*source) error
}

// folderForm says what a search of a folder does with a tool's files.
type folderForm struct {
	// owns reports whether a file or a folder is no input by itself.
	owns func(path string) bool
	// gather, if not nil, lists those under a root that read takes as one input.
	gather func(root string) ([]string, error)
	read   func(s *source, paths []string) error
}

// unreadableForm has what shows it, and how to get something better.
type unreadableForm struct {
	sign   *regexp.Regexp
	remedy string
}

// all lists the formats. Their order decides nothing.
var all = sync.OnceValue(func() []format {
	return []format{
		nativeFormat(), csvFormat(), goFormat(),
		hyperfineFormat(), perfFormat(), cachegrindFormat(),
		libtestFormat(), criterionFormat(), divanFormat(), gungraunFormat(),
		gbenchFormat(), catch2Format(), nanobenchFormat(),
		vitestFormat(), tinybenchFormat(), mitataFormat(), benchmarkJSFormat(),
		pytestFormat(), pyperfFormat(), asvFormat(), juliaFormat(), dotnetFormat(), jmhFormat(),
		bmfFormat(), gabFormat(), gabCustomFormat(),
		vllmFormat(), guidellmFormat(), aiperfFormat(), k6Format(), llamaBenchFormat(), realizarFormat(),
		nvbenchFormat(), nsightFormat(), tritonFormat(),
	}
})

// Names lists the formats that can be read.
func Names() []string {
	return slices.Sorted(slices.Values(seq.Map(all(), func(f format) string { return f.name })))
}

// IsFresh reports whether a run's source is a harness that writes as it measures. Tables and histories hold results from anywhere.
func IsFresh(source string) bool {
	return slices.ContainsFunc(all(), func(f format) bool { return f.name == source && f.isFresh })
}

// Corrections lists how series that an earlier release stored are named today.
func Corrections() (corrections []rename.Correction) {
	for _, f := range all() {
		if f.correction != nil {
			corrections = append(corrections, *f.correction)
		}
	}
	return corrections
}

// Options settle what a file does not say.
type Options struct {
	// From names the format; empty detects it.
	From string
	CSV  CSVOptions
}

// Validate reports options that make no sense.
func (o Options) Validate() error {
	if o.From != "" && !slices.Contains(Names(), o.From) {
		return misuse.Unknown("format", o.From, Names())
	}
	return o.CSV.validate()
}

// ErrNoResults says that a file is in no known format, or holds no results.
var ErrNoResults = errors.New("no benchmark results")

// source is a file that is being read.
type source struct {
	Options
	name string // for messages
	dir  string // where its side files are
	data *io.SectionReader
	emit func(schema.Record) error
	stop <-chan struct{} // closed when reading is to end; nil if it never is

	pass      *io.SectionReader // the latest over data
	banner    int64             // bytes of other text before its JSON
	isLog     bool              // its JSON has colour codes or timestamps in it
	sideBytes int64             // read from side files
	cursor    cursor
	readAs    string // the name of the last format that it was read in
	warnings  []string
}

// text returns the file from its start, as UTF-8.
func (s *source) text() io.Reader {
	s.pass = io.NewSectionReader(s.data, 0, s.data.Size())
	text := textin.Reader(s.stoppable(s.pass))
	if s.isLog {
		return &cleanText{in: bufio.NewReader(text)}
	}
	return text
}

// progress returns the share of the file that has been read, which is above 0.
func (s *source) progress() float64 {
	if s.pass == nil { // a folder
		return 1
	}
	offset, _ := s.pass.Seek(0, io.SeekCurrent) // that cannot fail
	return float64(offset+1) / float64(s.pass.Size()+1)
}

// reading is a way to read an input, with its format's name.
type reading struct {
	name string
	read func(*source) error
}

// as reads s in one way, which must find something.
func (s *source) as(r reading) error {
	emit, found := s.emit, false
	defer func() { s.emit = emit }()
	s.readAs = r.name
	s.emit = func(record schema.Record) error {
		if record.Source == "" {
			record.Source = r.name
			if len(record.Results) == 0 {
				return nil
			}
		}
		found = true
		return emit(record)
	}
	if err := r.read(s); err != nil || found {
		return err
	}
	return fmt.Errorf("%s: %w in it, read as %s", s.name, ErrNoResults, r.name)
}

// when reads a date that a harness wrote. One that cannot be read is left unknown.
func (s *source) when(text string) time.Time {
	t, err := textin.Time(shorten(text, quotedBytes), textin.MonthFirst) // no date is that long
	if err != nil && text != "" {
		s.warnf(0, "%v; the file's own date is used", err)
	}
	return t
}
