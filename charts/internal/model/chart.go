package model

// Chart is all that is needed to draw one, and to give its figures as a table.
type Chart struct {
	// ID names it in an address.
	ID     string  `json:"id"`
	Title  string  `json:"title"`
	About  string  `json:"about,omitzero"`
	X      Axis    `json:"x"`
	Y      Axis    `json:"y"`
	Lines  []Line  `json:"lines"`
	Guides []Guide `json:"guides,omitzero"`
}

// Axis is one of a chart's two.
type Axis struct {
	Name string `json:"name"`
	Unit string `json:"unit,omitzero"`
	Log  bool   `json:"log,omitzero"`
	// Labels, if it has any, are what the values 0, 1 and so on stand for.
	Labels []string `json:"labels,omitzero"`
}

// Mark is how a line's dots are drawn.
type Mark string

// The marks. A Ceiling is a line with no dots, that others lie under.
const (
	Joined  Mark = "joined"
	Bars    Mark = "bars"
	Dots    Mark = "dots"
	Ceiling Mark = "ceiling"
)

// Line is the dots that share a name and a colour.
type Line struct {
	Name string `json:"name"`
	Mark Mark   `json:"mark"`
	Dots []Dot  `json:"dots"`
}

// Dot is one figure.
type Dot struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	// Series, if not nil, is what it leads to, and what a filter judges it by.
	Series *int   `json:"series,omitzero"`
	Note   string `json:"note,omitzero"`
	// Label is written beside it, where there is room.
	Label string `json:"label,omitzero"`
	// Flagged has it drawn as a cross. Its note says why.
	Flagged bool `json:"flagged,omitzero"`
}

// Guide is a labelled level across a chart.
type Guide struct {
	Y    float64 `json:"y"`
	Text string  `json:"text"`
}
