package model

// Comparison is two sides, series by series.
type Comparison struct {
	// Headline's reason says what could not have been detected.
	Headline Verdict `json:"headline"`
	// Breaches are the limits that the new side does not keep.
	Breaches []string `json:"breaches"`
	// Groups has the worst news first.
	Groups []Group `json:"groups"`
	// Method says which runs were taken, and what they come to as a whole.
	Method []string `json:"method"`
}

// Group is the rows of one verdict.
type Group struct {
	// Verdict's reason says what the word means.
	Verdict Verdict    `json:"verdict"`
	Rows    []Compared `json:"rows"`
}

// Compared is one series on both sides.
type Compared struct {
	// ID names it in an address.
	ID string `json:"id"`
	Facet
	Name string `json:"name"`
	Unit string `json:"unit"`

	Base   *Figure `json:"base,omitzero"`
	New    *Figure `json:"new,omitzero"`
	Change *Figure `json:"change,omitzero"`
	// Low and High bound the 95% interval of Change.
	Low        *Figure `json:"low,omitzero"`
	High       *Figure `json:"high,omitzero"`
	MinEffect  *Figure `json:"minEffect,omitzero"`
	Detectable *Figure `json:"detectable,omitzero"`
	// Why explains it, or says what would settle it.
	Why   string `json:"why,omitzero"`
	Facts Facts  `json:"facts"`
}
