package proc

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// TailBytes is how much of a program's error output is kept.
const TailBytes = 2000

// Tail is a writer that keeps the end of what it is given. Of a Go program's
// crash it keeps the start, since that has the cause and the end only stacks.
type Tail struct {
	mu   sync.Mutex
	text []byte
}

var (
	goCrash = regexp.MustCompile(`(?m)^(?:panic|fatal error|SIG[A-Z]+): `)
	// goFrame matches a function of a stack trace, with its file and line.
	goFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+:\d+)`)
	// goOwnFunction matches those that are in every crash.
	goOwnFunction = regexp.MustCompile(`^(?:panic$|runtime[./]|internal/|testing\.)`)
)

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if at := goCrash.FindIndex(t.text); at != nil {
		t.text = t.text[at[0]:min(len(t.text), at[0]+TailBytes)]
	} else {
		t.text = t.text[max(0, len(t.text)-TailBytes):]
	}
	return len(p), nil
}

// After returns cause, followed by the text if there is any.
func (t *Tail) After(cause string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text := strings.TrimSpace(strings.ToValidUTF8(string(t.text), "")); text != "" {
		return cause + ": " + withoutStacks(text)
	}
	return cause
}

// withoutStacks cuts a Go crash down to its message and its place.
func withoutStacks(text string) string {
	message, stacks, _ := strings.Cut(text, "\n\ngoroutine ")
	if !goCrash.MatchString(message) {
		return text
	}
	if strings.HasPrefix(message, "SIG") { // a fault in C, of which Go's stacks say nothing
		signal, _, _ := strings.Cut(message, "\n")
		return signal
	}
	for _, frame := range goFrame.FindAllStringSubmatch(stacks, -1) {
		if function, place := frame[1], frame[2]; !goOwnFunction.MatchString(function) {
			return fmt.Sprintf("%s, in %s at %s", message, function, filepath.Base(place))
		}
	}
	return message
}
