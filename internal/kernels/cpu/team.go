package cpu

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

// pass is tasks that may run at once, one for each thread.
type pass []func()

// team runs passes one after another. While it is awake its helpers spin,
// because waking a thread takes longer than a small kernel does.
type team struct {
	passes  []pass
	helpers []*helper
}

// helper is one thread. It has work whenever asked is ahead of done.
type helper struct {
	wake  chan struct{}
	task  func() // nil sends it to rest
	asked atomic.Uint32
	_     cpu.CacheLinePad
	done  atomic.Uint32
	_     cpu.CacheLinePad
}

func newTeam(passes []pass) *team {
	t := &team{passes: passes}
	for _, tasks := range passes {
		for t.size() < len(tasks) {
			h := &helper{wake: make(chan struct{}, 1)}
			t.helpers = append(t.helpers, h)
			go h.serve()
		}
	}
	return t
}

func (t *team) size() int { return len(t.helpers) + 1 }

func (t *team) run(n int) {
	if len(t.passes) == 1 && len(t.helpers) == 0 {
		task := t.passes[0][0]
		for range n {
			task()
		}
		return
	}
	for range n {
		for _, tasks := range t.passes {
			for i, task := range tasks[1:] {
				t.helpers[i].ask(task)
			}
			tasks[0]()
			for _, h := range t.helpers[:len(tasks)-1] {
				h.wait()
			}
		}
	}
}

// wake returns once every helper is spinning.
func (t *team) wake() {
	for _, h := range t.helpers {
		h.wake <- struct{}{}
	}
	t.askAll(func() {})
}

func (t *team) rest() { t.askAll(nil) }

func (t *team) askAll(task func()) {
	for _, h := range t.helpers {
		h.ask(task)
	}
	for _, h := range t.helpers {
		h.wait()
	}
}

func (t *team) close() {
	for _, h := range t.helpers {
		close(h.wake)
	}
}

func (h *helper) ask(task func()) {
	h.task = task
	h.asked.Add(1)
}

func (h *helper) wait() { spinUntil(&h.done, h.asked.Load()) }

func (h *helper) serve() {
	for range h.wake {
		for awake := true; awake; h.done.Add(1) {
			spinUntil(&h.asked, h.done.Load()+1)
			awake = h.task != nil
			if awake {
				h.task()
			}
		}
	}
}

// spinUntil yields now and then, so that more threads than cores still get on.
func spinUntil(counter *atomic.Uint32, value uint32) {
	for spins := 1; counter.Load() != value; spins++ {
		if spins%(1<<18) == 0 {
			runtime.Gosched()
		}
	}
}
