package index

import (
	"io"
	"sync"
)

const (
	chunkSize = 128 << 10
	pipeDepth = 16
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

type chunk struct {
	buffer *[chunkSize]byte
	rest   []byte
	err    error
}

// pipe carries one member from the decompressor to a worker. Unlike io.Pipe
// it buffers, so that the decompressor can go on to the next member.
type pipe struct {
	queue     chan chunk
	abandoned chan struct{}
	current   chunk
}

func newPipe() *pipe {
	return &pipe{queue: make(chan chunk, pipeDepth), abandoned: make(chan struct{})}
}

func (p *pipe) fill(source io.Reader) {
	for {
		c := chunk{buffer: chunks.Get().(*[chunkSize]byte)}
		var n int
		n, c.err = fill(source, c.buffer[:])
		c.rest = c.buffer[:n]
		select {
		case p.queue <- c:
		case <-p.abandoned:
			return
		}
		if c.err != nil {
			return
		}
	}
}

func (p *pipe) Read(into []byte) (int, error) {
	for len(p.current.rest) == 0 {
		if p.current.buffer != nil {
			chunks.Put(p.current.buffer)
			p.current.buffer = nil
		}
		if p.current.err != nil {
			return 0, p.current.err
		}
		p.current = <-p.queue
	}
	n := copy(into, p.current.rest)
	p.current.rest = p.current.rest[n:]
	return n, nil
}

// abandon tells fill that nothing more will be read.
func (p *pipe) abandon() { close(p.abandoned) }

// fill is io.ReadFull, but keeps the source's own error, and with it the
// difference between an end and an end that came too soon.
func fill(source io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = source.Read(buffer[n:])
		n += more
	}
	return n, err
}
