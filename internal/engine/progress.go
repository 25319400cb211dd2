package engine

import (
	"fmt"
	"sync/atomic"
)

// Progress can be read while work goes on. A nil one records nothing.
type Progress struct {
	stage       atomic.Pointer[string]
	done, total atomic.Int64
}

func (p *Progress) begin(stage string, total int) {
	if p != nil {
		p.done.Store(0)
		p.total.Store(int64(total))
		p.stage.Store(&stage)
	}
}

func (p *Progress) step() {
	if p != nil {
		p.done.Add(1)
	}
}

func (p *Progress) String() string {
	switch stage, total := p.stage.Load(), p.total.Load(); {
	case stage == nil:
		return ""
	case total == 0:
		return *stage
	default:
		return fmt.Sprintf("%s: %d of %d files", *stage, p.done.Load(), total)
	}
}
