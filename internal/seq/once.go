package seq

import "sync"

// Once returns a function that gives take each item only the first time. Several goroutines may call it, and take is called by one at a time.
func Once[T comparable](take func(T)) func(T) {
	var mu sync.Mutex
	taken := map[T]bool{}
	return func(item T) {
		mu.Lock()
		defer mu.Unlock()
		if !taken[item] {
			taken[item] = true
			take(item)
		}
	}
}
