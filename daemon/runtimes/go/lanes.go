package main

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// lane is what one goroutine has done, padded to a cache line of its own.
type lane struct {
	bytes, operations int64
	buffer            []byte
	_                 [24]byte
}

// crew shares numbered tasks out among its lanes.
type crew struct {
	lanes    []lane
	tasks    int64
	inline   bool
	warnings []string
}

// newCrew takes the name of the tasks, in the plural, for its warning.
func newCrew(s settings, tasks int64, what string) *crew {
	c := &crew{tasks: tasks, inline: s.Strategy == "sync"}
	count := smaller(larger(1, s.Concurrency.count), tasks)
	if s.Concurrency.word == "unbounded" {
		count = tasks
	}
	if s.Concurrency.count > tasks {
		c.warnings = []string{fmt.Sprintf("concurrency %d is capped at %d by the number of %s",
			s.Concurrency.count, tasks, what)}
	}
	c.lanes = make([]lane, count)
	return c
}

func (c *crew) run(perform func(task int64, l *lane)) {
	if c.inline {
		for task := int64(0); task < c.tasks; task++ {
			perform(task, &c.lanes[0])
		}
		return
	}
	var taken atomic.Int64
	var group sync.WaitGroup
	group.Add(len(c.lanes))
	for i := range c.lanes {
		go func(l *lane) {
			defer group.Done()
			for task := taken.Add(1) - 1; task < c.tasks; task = taken.Add(1) - 1 {
				perform(task, l)
			}
		}(&c.lanes[i])
	}
	group.Wait()
}

// settle counts as reached only the lanes that got any work.
func (c *crew) settle(t *tally) {
	reached := 0
	for i := range c.lanes {
		l := &c.lanes[i]
		if l.bytes > 0 || l.operations > 0 {
			reached++
		}
		t.bytes += l.bytes
		t.operations += l.operations
		l.bytes, l.operations = 0, 0
	}
	if reached > t.concurrency {
		t.concurrency = reached
	}
	t.warnings = c.warnings
}
