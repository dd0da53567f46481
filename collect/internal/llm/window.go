package llm

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/schema"
)

// window is one round. Tokens belong to the window that they arrive in, and a request to the one that it was due in.
type window struct {
	length time.Duration
	tokens float64
	flags  schema.Flags
	// completed counts each request by the share of its chunks that arrived here.
	completed float64
	// due counts the measured requests, and failed those of them that did not succeed.
	due, failed int
	// served counts the requests that succeeded since the ramp, and good those of them that met the SLO.
	served, good int
}

// edges returns the times between a turn's windows, with the first and the last.
//
// In a closed loop requests tend to move in step, so that a server's rate swings in a cycle. Each
// edge therefore waits for a request to end, and each window holds a whole number of cycles.
func (u *turn) edges() []time.Time {
	var ends []time.Time
	if !u.isOpen() {
		ends = seq.Map(seq.Keep(u.exchanges, (*exchange).ok), func(x *exchange) time.Time { return x.ended })
		slices.SortFunc(ends, time.Time.Compare)
	}
	snap := func(t time.Time) time.Time {
		if i, _ := slices.BinarySearchFunc(ends, t, time.Time.Compare); i < len(ends) {
			return ends[i]
		}
		return t
	}
	usual, last := u.end.Sub(u.begin)/time.Duration(u.quota.windows), snap(u.end)
	edges := []time.Time{u.begin}
	for i := 1; i < u.quota.windows; i++ {
		edge := snap(u.begin.Add(time.Duration(i) * usual))
		if min(edge.Sub(edges[len(edges)-1]), last.Sub(edge)) > usual/2 {
			edges = append(edges, edge)
		}
	}
	return append(edges, last)
}

// cut divides a turn into windows, and gives each request its round. First is that of the first window.
//
// The mean of the windows' rates must be the turn's own. Where waiting for requests has spoilt that, the windows are made equal.
func (u *turn) cut(first int) []window {
	const mostBias = 0.002 // far under the smallest change that matters
	edges := u.edges()
	windows, whole := u.cutAt(edges, first), edges[len(edges)-1].Sub(edges[0])
	var tokenBias, requestBias, tokens, requests float64
	for _, w := range windows {
		excess := float64(whole)/float64(w.length)/float64(len(windows)) - 1
		tokens += w.tokens
		tokenBias += excess * w.tokens
		requests += w.completed
		requestBias += excess * w.completed
	}
	if math.Abs(tokenBias) <= mostBias*tokens && math.Abs(requestBias) <= mostBias*requests {
		return windows
	}
	for i := range windows {
		edges[i] = edges[0].Add(whole * time.Duration(i) / time.Duration(len(windows)))
	}
	return u.cutAt(edges, first)
}

func (u *turn) cutAt(edges []time.Time, first int) []window {
	windows := make([]window, len(edges)-1)
	for i := range windows {
		windows[i].length = edges[i+1].Sub(edges[i])
	}
	for _, x := range u.exchanges {
		i := sort.Search(len(windows)-1, func(i int) bool { return x.due.Before(edges[i+1]) })
		x.round = int32(first + i)
		windows[i].count(x, u.slo)
		if x.ok() {
			spread(x, windows, edges)
		}
	}
	return windows
}

func (w *window) count(x *exchange, promise slo) {
	if x.isCounted() {
		w.due++
		if !x.ok() {
			w.failed++
		}
	}
	if x.phase != rampUp && x.ok() {
		w.served++
		if promise.isMetBy(x) {
			w.good++
		}
	}
}

// spread deals x's tokens evenly to its chunks, and those to the windows.
func spread(x *exchange, windows []window, edges []time.Time) {
	tokens, guessed := x.outputTokens()
	ofRequest, i := 1/float64(x.chunks()), 0
	for at := range x.arrivals() {
		for i < len(windows) && at.After(edges[i+1]) {
			i++
		}
		if i < len(windows) && at.After(edges[0]) {
			windows[i].completed += ofRequest
			windows[i].tokens += ofRequest * float64(tokens)
			windows[i].flags |= guessed
		}
	}
}

// goodShare returns the share of what was completed in w that met the SLO, judging by the requests that
// were due in it. Under an overload more are due than are completed, and the good ones are among the first.
func (w window) goodShare() (share float64, known bool) {
	if w.served == 0 || w.completed == 0 {
		return 0, w.due > 0
	}
	return min(1, float64(w.good)/min(float64(w.served), w.completed)), true
}
