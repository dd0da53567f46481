package model

// Op is a benchmark that impls compete in, on one machine.
type Op struct {
	Name    string `json:"name"`
	Machine string `json:"machine"`
	// Contested says that some problem of it has several series, and so a winner worth naming.
	Contested bool `json:"contested,omitzero"`
	// Contests has the smallest shape first.
	Contests []Contest `json:"contests"`
	Charts   []Chart   `json:"charts"`
}

// Outcome is how a contest ended.
type Outcome string

// The outcomes. A lead is Unsure where a result has no spread to judge it by.
const (
	Won    Outcome = "won"
	Tie    Outcome = "tie"
	Unsure Outcome = "unsure"
	Alone  Outcome = "alone"
)

// Contest is one problem on one backend.
type Contest struct {
	Shape string `json:"shape"`
	// DType is its element type, unless that is f32.
	DType    string  `json:"dtype,omitzero"`
	Winner   int     `json:"winner"`
	RunnerUp *int    `json:"runnerUp,omitzero"`
	Outcome  Outcome `json:"outcome"`
	// Lead is over the runner-up, and Speedup over the baseline. Their texts name those.
	Lead    Figure  `json:"lead"`
	Speedup *Figure `json:"speedup,omitzero"`
}
