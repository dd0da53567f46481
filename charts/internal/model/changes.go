package model

// Standing says what a change means for today.
type Standing string

// A series has one change at most of each standing but the Past.
const (
	Past   Standing = "past"
	Slower Standing = "slower"
	// MaybeSlower is for one that is not yet confirmed, or may be the machine's.
	MaybeSlower Standing = "maybe"
	Faster      Standing = "faster"
)

// Change is a place where a series shifted, or most of a machine's did.
type Change struct {
	// Series is nil for a whole suite.
	Series *int `json:"series,omitzero"`
	Facet
	Name   string  `json:"name"`
	Size   Figure  `json:"size"`
	Before *Figure `json:"before,omitzero"`
	After  *Figure `json:"after,omitzero"`
	// Net is set where a series that is slower got there in several steps.
	Net      *Net     `json:"net,omitzero"`
	Verdict  Verdict  `json:"verdict"`
	Standing Standing `json:"standing"`
	Lately   bool     `json:"lately,omitzero"`
	// Run is the first at the new level. A drift goes on to Last.
	Run  int64 `json:"run"`
	Last int64 `json:"last,omitzero"`
}

// Net is what several changes come to.
type Net struct {
	Size   Figure  `json:"size"`
	Before *Figure `json:"before,omitzero"`
	After  *Figure `json:"after,omitzero"`
	Steps  int     `json:"steps"`
	// Run is that of the first.
	Run int64 `json:"run"`
}
