package formats

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchdb/benchdb/schema"
)

// number is a figure that a file gives as a JSON number or as a string.
type number struct {
	value float64
	known bool
}

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	*n = number{value, err == nil && schema.Finite(value)}
	return nil
}

// times returns n × scale, or NaN if n is absent or no finite number.
func (n number) times(scale float64) float64 {
	if !n.known {
		return math.NaN()
	}
	return n.value * scale
}

// numberOf reads a figure as a console prints it, with any commas between its thousands.
func numberOf(text string) (n number) {
	_ = n.UnmarshalJSON([]byte(strings.ReplaceAll(text, ",", "")))
	return n
}

func known(value float64) number { return number{value, schema.Finite(value)} }

// numbers is a list of figures that may be long. One that is no finite number is NaN.
type numbers struct {
	chunks[float64]
	given bool // it was neither absent nor null
}

// UnmarshalJSONFrom adds a list's figures to those that are there.
func (list *numbers) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	list.given = dec.PeekKind() != 'n'
	return eachItem(dec, func() error {
		text, err := dec.ReadValue()
		var n number
		_ = n.UnmarshalJSON(text)
		list.add(n.times(1))
		return err
	})
}

func (list *numbers) allKnown() bool {
	for value := range list.all() {
		if math.IsNaN(value) {
			return false
		}
	}
	return true
}

// word is any JSON value as text: a string without its quotes, and null as "".
type word string

// UnmarshalJSON takes compact JSON, as a [mender] gives it.
func (w *word) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
		data = nil
	case '"':
		data, _ = jsontext.AppendUnquote(nil, data) // it replaces what is not UTF-8, and says so
	}
	*w = word(data)
	return nil
}

// object is a JSON object whose keys are not known beforehand.
type object map[string]word

// UnmarshalJSONFrom spares the library's reflection, since a file may be millions of objects.
func (o *object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*o = object{}
	return eachMember(dec, func(key string) error { return o.read(key, dec) })
}

// read takes the value of a key from dec.
func (o object) read(key string, dec *jsontext.Decoder) error {
	text, err := dec.ReadValue()
	if err != nil {
		return err
	}
	var value word
	err = value.UnmarshalJSON(text)
	o[key] = value
	return err
}

func (o object) number(key string) number {
	var n number
	_ = n.UnmarshalJSON([]byte(o[key]))
	return n
}

// object returns the object under a key, or nothing if that is any other value.
func (o object) object(key string) object {
	var inner object
	_ = json.Unmarshal([]byte(o[key]), &inner, lenient)
	return inner
}

func (o object) labels() schema.Labels {
	labels := make(schema.Labels, len(o))
	for key, value := range o {
		labels[key] = string(value)
	}
	return labels
}
