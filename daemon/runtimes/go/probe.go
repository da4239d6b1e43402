package main

import (
	"sync"
	"time"
)

// probe stands for other requests, of which one is due every millisecond. Its goroutine shares the
// scheduler with the work. A nil probe does nothing.
type probe struct {
	lock    sync.Mutex
	running bool
	due     time.Time
	left    time.Duration // until it is due; its clock stands still between iterations
	delays  map[time.Duration]int64
}

func startProbe() *probe {
	p := &probe{left: time.Millisecond, delays: map[time.Duration]int64{}}
	go func() {
		for range time.Tick(time.Millisecond) {
			p.lock.Lock()
			p.serve(now())
			p.lock.Unlock()
		}
	}()
	return p
}

func (p *probe) serve(at time.Time) {
	for ; p.running && !p.due.After(at); p.due = p.due.Add(time.Millisecond) {
		p.delays[at.Sub(p.due).Round(time.Microsecond)]++
	}
}

func (p *probe) setRunning(running bool) {
	if p == nil {
		return
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	at := now()
	p.serve(at)
	if p.running = running; running {
		p.due = at.Add(p.left)
	} else {
		p.left = p.due.Sub(at)
	}
}

func (p *probe) histogram() (pairs [][2]int64) {
	if p != nil {
		for delay, count := range p.delays {
			pairs = append(pairs, [2]int64{delay.Nanoseconds(), count})
		}
	}
	return pairs
}
