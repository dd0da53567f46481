package formats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/benchdb/benchdb/internal/textin"
)

// lines calls each with every line and its number. The line is valid during the call only.
func (s *source) lines(each func(n int, line []byte) error) error {
	scanner, n := bufio.NewScanner(s.text()), 0
	scanner.Buffer(make([]byte, 1<<16), maxLine)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if i := bytes.IndexByte(line, '\r'); i >= 0 && i < len(line)-1 { // a lone CR ends a line too
			return i + 1, line[:i], nil
		}
		return advance, line, err
	})
	for scanner.Scan() {
		n++
		if err := each(n, scanner.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return s.errorf(n+1, "the line is longer than the limit of 64 MiB")
	}
	return scanner.Err()
}

// document returns the whole file.
func (s *source) document() ([]byte, error) {
	if s.data.Size() > maxDocument {
		return nil, s.errorf(0, "larger than the limit of 1 GiB for a JSON document")
	}
	text, err := io.ReadAll(s.text())
	if err != nil {
		return nil, err
	}
	if s.banner > 0 { // its lines still count
		text = append(bytes.Repeat([]byte("\n"), bytes.Count(text[:s.banner], []byte("\n"))), text[s.banner:]...)
	}
	return text, nil
}

// decodeAll reads a file of JSON values, which may be one, and calls each with every one.
func decodeAll[T any](s *source, each func(T) error) error {
	text, err := s.document()
	if err != nil {
		return err
	}
	return decode(s, 1, text, each)
}

// decode is like decodeAll for text that starts at the given line.
func decode[T any](s *source, line int, text []byte, each func(T) error) error {
	text, tooDeep := mend(text)
	at := func(offset int64) int { return line + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if tooDeep {
		return s.errorf(at(int64(len(text))), "nested deeper than the limit of %d", maxNesting)
	}
	for dec := json.NewDecoder(bytes.NewReader(text)); ; {
		var value T
		start := dec.InputOffset()
		err := dec.Decode(&value)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return s.errorf(at(syntax.Offset-1), "not JSON: %w", err)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return s.errorf(at(start+wrong.Offset), "unexpected %s in %q: want %s", wrong.Value, strings.ToLower(wrong.Field), jsonKind(wrong.Type))
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return s.errorf(at(int64(len(text)-1)), "the JSON is cut short")
		case err != nil:
			return s.errorf(at(dec.InputOffset()), "%w", err)
		}
		s.cursor = cursor{text: text, firstLine: line, start: start}
		err = each(value)
		s.cursor = cursor{}
		if err != nil {
			return err
		}
	}
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a number"
}

var nonFinite = regexp.MustCompile(`^(?i)[-+]?(nan(\(\w*\))?|inf(inity)?)`)

// mend makes JSON of what harnesses write in its place: bare NaN and Infinity,
// and .5 for 0.5. Lines stay where they are. It stops where nesting is too deep.
func mend(text []byte) (mended []byte, tooDeep bool) {
	mended = make([]byte, 0, len(text)+16)
	depth, previous := 0, byte(' ')
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			start := i
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			mended, previous = append(mended, text[start:min(i+1, len(text))]...), c
			continue
		case c == '{' || c == '[':
			depth++
			if depth > maxNesting {
				return mended, true
			}
		case c == '}' || c == ']':
			depth--
		case c == '.' && (previous < '0' || previous > '9'):
			mended = append(mended, '0')
		case strings.IndexByte("-+nNiI", c) >= 0:
			if word := nonFinite.Find(text[i:min(i+16, len(text))]); word != nil {
				mended, i = append(mended, `"NaN"`...), i+len(word)-1
				continue
			}
		}
		mended, previous = append(mended, c), c
	}
	return mended, false
}

// when reads a date that a harness wrote. One that cannot be read is left unknown.
func (s *source) when(text string) time.Time {
	t, err := textin.Time(text, textin.MonthFirst)
	if err != nil && text != "" {
		s.warnf(0, "%v; the file's own date is used", err)
	}
	return t
}
