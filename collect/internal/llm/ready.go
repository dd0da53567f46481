package llm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

// server is an endpoint during a run.
type server struct {
	*client
	// unready is why it could not be measured at all.
	unready error
	// tries counts the requests that were to show it ready.
	tries int
	// probe is the one that did, and latency how long that took once the model was loaded.
	probe   *exchange
	latency time.Duration
	// coldStart is its time to a first token from nothing, unless there is a reason for none.
	coldStart   time.Duration
	noColdStart error
	// backlogged says that requests were cut off, which it may still be working on.
	backlogged bool
}

// wake starts a server if it has a command, waits until it is ready, and times its cold start.
// That of an Ollama which is running already is the time to load the model, after unloading it.
func (r *run) wake(ctx context.Context, s *server) (stop func()) {
	const leastToStart = 10 * time.Second
	stop, started := func() {}, time.Now()
	dialect, isOllama := s.api.(ollama)
	switch {
	case s.Command != "":
		stopServer, err := s.start(ctx, max(r.settings.Timeout, leastToStart))
		if err != nil {
			s.unready = fmt.Errorf("%w: %w", errNotStarted, err)
			return stop
		}
		stop = stopServer
	case isOllama:
		s.findModel(ctx)
		s.noColdStart = dialect.unload(ctx, s.client)
	default:
		s.noColdStart = errors.New("the server was running already; give its command in benchdb.toml")
	}
	r.await(ctx, s)
	switch {
	case s.probe == nil || s.noColdStart != nil:
	case s.Command != "":
		s.coldStart = s.probe.first.Sub(started)
	case s.probe.load == 0:
		s.noColdStart = errors.New("the server gave no load_duration")
	default:
		s.coldStart = s.probe.load
	}
	return stop
}

// await sends one request at a time until one succeeds. It waits for a server that is busy or loading.
func (r *run) await(ctx context.Context, s *server) {
	// A server that fails three requests in four passes this 997 times in 1,000.
	const mostFailures, mostStalls = 20, 2
	start, failures, stalls := time.Now(), 0, 0
	for ctx.Err() == nil {
		s.findModel(ctx)
		x := r.probe(ctx, s)
		s.tries++
		if x.ok() || x.isCutOff() {
			s.probe, s.latency = x, x.latency()-x.load
			return
		}
		pause, patience := waitFor(x.err, r.settings.Timeout)
		switch {
		case s.learn(x.err): // the next request is another, so this one does not count
		case patience > 0 && time.Since(start)+pause > patience:
			s.unready = fmt.Errorf("it was not ready within %s: %w", patience, x.err)
		case patience > 0:
			r.progress(fmt.Sprintf("waiting for %s: %s", s, s.hide(x.err)))
		case errors.Is(x.err, errStalled), os.IsTimeout(x.err):
			stalls++
		default:
			failures++
		}
		if isDown(x.err) || failures == mostFailures || stalls == mostStalls {
			s.unready = x.err
		}
		if s.unready != nil {
			return
		}
		sleep(ctx, pause)
	}
}

// probe makes one request. Where time is short, it is cut off once it has streamed for a whole duration.
func (r *run) probe(ctx context.Context, s *server) *exchange {
	const shortest = 2 * time.Second
	ctx, cutOff := context.WithCancelCause(ctx)
	defer cutOff(nil)
	x := &exchange{cue: cue{conversation: -1 - s.tries}, phase: rampUp} // another each time, since one prompt may be refused
	if r.duration > 0 {
		x.onFirst = func() { time.AfterFunc(max(r.duration, shortest), func() { cutOff(errCutOff) }) }
	}
	s.send(ctx, x, r.script.question(x.cue, r.salt+uint64(s.tries)), r.settings.Timeout)
	return x
}

// drain waits behind whatever the server still has of requests that were cut off.
func (r *run) drain(ctx context.Context, s *server) {
	ctx, cancel := context.WithTimeout(ctx, max(r.duration, defaultDuration)/2)
	defer cancel()
	s.tries++
	r.probe(ctx, s)
	s.backlogged = false
}

// waitFor returns the pause after an error, and for how long in all it is worth waiting out; 0 if it is a failure.
func waitFor(err error, timeout time.Duration) (pause, patience time.Duration) {
	const usualPause, unexplained = 250 * time.Millisecond, 10 * time.Second
	status, _ := errors.AsType[statusError](err)
	if status.code != http.StatusTooManyRequests && status.code != http.StatusServiceUnavailable {
		return poll, 0
	}
	if seconds, err := strconv.ParseFloat(status.retryAfter, 64); err == nil {
		const decades = 1e9 // in seconds, and still within a Duration
		return max(usualPause, time.Duration(min(seconds, decades)*float64(time.Second))), timeout
	}
	if date, err := http.ParseTime(status.retryAfter); err == nil {
		return max(usualPause, time.Until(date)), timeout
	}
	if strings.Contains(strings.ToLower(status.text), "loading") {
		return usualPause, timeout
	}
	// The pause varies, lest it keep in step with a server that refuses by a cycle.
	return poll + rand.N(usualPause), min(timeout, unexplained)
}

// learn reports whether an error asks for a key that the client did not send, and now will.
func (c *client) learn(err error) bool {
	dialect, isOpenAI := c.api.(openAI)
	status, _ := errors.AsType[statusError](err)
	if !isOpenAI || dialect.newLimit || !strings.Contains(status.text, "max_completion_tokens") {
		return false
	}
	dialect.newLimit = true
	c.api = dialect
	return true
}
