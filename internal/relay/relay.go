// Package relay carries a panic from the goroutines of one job to the one that waits
// for them, where it can be recovered. Otherwise one bad case would end a whole triage.
package relay

import "sync/atomic"

// Panic holds the first panic that was caught. The zero value holds none.
type Panic struct{ reason atomic.Pointer[any] }

// Catch must be deferred in each goroutine.
func (p *Panic) Catch() {
	if reason := recover(); reason != nil {
		p.reason.CompareAndSwap(nil, &reason)
	}
}

// Raise panics again, if any goroutine did. Call it once they have ended.
func (p *Panic) Raise() {
	if reason := p.reason.Load(); reason != nil {
		panic(*reason)
	}
}
