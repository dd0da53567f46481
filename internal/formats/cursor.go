package formats

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// cursor is the place in a JSON value that a reader has reached. Its line is
// worked out only for a fault, by reading the text again.
type cursor struct {
	text      []byte
	firstLine int   // of text
	start     int64 // of the value
	path      []string
}

// enter says that item i of the list under some keys is being read.
func (s *source) enter(i int, keys ...string) { s.cursor.path = append(keys, strconv.Itoa(i)) }

// line returns 0 if the place is not known.
func (c cursor) line() int {
	if c.path == nil {
		return 0
	}
	dec := json.NewDecoder(bytes.NewReader(c.text[c.start:]))
	for _, step := range c.path {
		if !seek(dec, step) {
			return 0
		}
	}
	_, _ = dec.Token() // the item's first; the text was decoded before
	return c.firstLine + bytes.Count(c.text[:c.start+dec.InputOffset()], []byte("\n"))
}

// seek moves dec into a list or an object, up to the member with that index or key.
func seek(dec *json.Decoder, step string) bool {
	opening, _ := dec.Token()
	for i := 0; dec.More(); i++ {
		name := strconv.Itoa(i)
		if opening == json.Delim('{') {
			key, _ := dec.Token()
			name, _ = key.(string)
		}
		if strings.EqualFold(name, step) {
			return true
		}
		if dec.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}
