package vocab

import "slices"

// Metrics of one request to an inference server, besides time and throughput.
const (
	TTFT         = "ttft"
	TPOT         = "tpot"
	ITL          = "itl"
	OutputTokens = "output_tokens"
	PromptTokens = "prompt_tokens"
)

// Metrics of a server under a load. Their samples are windows of time.
const (
	SystemThroughput = "system_throughput"
	RequestRate      = "request_rate"
	Goodput          = "goodput"
	ErrorRate        = "error_rate"
)

// IsOfWindows reports whether a metric's samples are windows of time.
// Its figure is then their mean: most may hold no error, and one hold many.
func IsOfWindows(metric string) bool {
	return slices.Contains([]string{SystemThroughput, RequestRate, Goodput, ErrorRate}, metric)
}

// MaxRate is the metric of the highest rate that a sweep found a server to carry.
const MaxRate = "max_rate"

// Requests is the metric whose attributes list every request.
const Requests = "requests"

// Units of those metrics.
const (
	Tokens   = "tok"
	Fraction = "fraction"
)

// The params that say what a load is, and the rate of a sweep's own result.
const (
	Concurrency = "concurrency"
	Rate        = "rate"
	Sweep       = "sweep"
)

// SLO is a param of just those metrics whose meaning depends on it.
const SLO = "slo"

// LoadMethod is the key of a run's environment that says how requests were sent.
const LoadMethod = "load_method"
