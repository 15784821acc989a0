// Package text makes a bundle's text safe to show and its figures easy to read.
package text

import (
	"encoding/binary"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// Printable returns s with everything that could steer a terminal or reorder
// text written as a visible escape: control characters other than newline and
// tab, bidirectional overrides and isolates, and invalid UTF-8. A carriage
// return before a newline is dropped. Clean text is returned without a copy.
func Printable(s string) string {
	src := unsafe.Slice(unsafe.StringData(s), len(s)) // only read
	if cleanPrefix(src) == len(src) {
		return s
	}
	return string(AppendPrintable(make([]byte, 0, len(s)+16), src))
}

// AppendPrintable appends the [Printable] form of src to dst.
func AppendPrintable(dst, src []byte) []byte {
	for {
		n := cleanPrefix(src)
		dst, src = append(dst, src[:n]...), src[n:]
		if len(src) == 0 {
			return dst
		}
		r, size := utf8.DecodeRune(src)
		switch {
		case r == '\r' && len(src) > 1 && src[1] == '\n':
		case size == 1:
			dst = appendHex(append(dst, `\x`...), src[0])
		default:
			dst = appendHex(appendHex(append(dst, `\u`...), byte(r>>8)), byte(r))
		}
		src = src[size:]
	}
}

func appendHex(dst []byte, b byte) []byte {
	const digits = "0123456789abcdef"
	return append(dst, digits[b>>4], digits[b&0xf])
}

// cleanPrefix returns how many leading bytes of b need no escape.
func cleanPrefix(b []byte) int {
	i := 0
	for i < len(b) {
		for len(b)-i >= 8 && allGraphicASCII(binary.LittleEndian.Uint64(b[i:])) {
			i += 8
		}
		for i < len(b) && b[i] >= ' ' && b[i] <= '~' {
			i++
		}
		if i == len(b) {
			break
		}
		r, size := utf8.DecodeRune(b[i:])
		if needsEscape(r) || (r == utf8.RuneError && size == 1) {
			break
		}
		i += size
	}
	return i
}

// allGraphicASCII tests eight bytes at once: one below ' ' borrows into its top
// bit, and one above '~' has that bit or carries into it.
func allGraphicASCII(word uint64) bool {
	const ones = 0x0101010101010101
	return (word|(word-ones*' ')|(word+ones))&(ones*0x80) == 0
}

func needsEscape(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return unicode.IsControl(r) || (r >= '\u202a' && r <= '\u202e') || (r >= '\u2066' && r <= '\u2069')
}

// NewPrintableWriter returns a writer that passes the [Printable] form of a
// stream to w. Close writes what was held back and does not close w.
func NewPrintableWriter(w io.Writer) io.WriteCloser {
	return &printableWriter{w: w}
}

type printableWriter struct {
	w       io.Writer
	held    []byte // a carriage return or part of a rune, whose form depends on what follows
	escaped []byte
}

func (p *printableWriter) Write(b []byte) (int, error) {
	src := b
	if len(p.held) > 0 {
		p.held = append(p.held, b...)
		src = p.held
	}
	n := decidedPrefix(src)
	if err := p.emit(src[:n]); err != nil {
		return 0, err
	}
	p.held = append(p.held[:0], src[n:]...)
	return len(b), nil
}

func (p *printableWriter) Close() error {
	held := p.held
	p.held = nil
	return p.emit(held)
}

func (p *printableWriter) emit(b []byte) error {
	if len(b) == 0 {
		return nil
	}
	if n := cleanPrefix(b); n < len(b) {
		p.escaped = AppendPrintable(append(p.escaped[:0], b[:n]...), b[n:])
		b = p.escaped
	}
	_, err := p.w.Write(b)
	return err
}

// decidedPrefix returns how much of b can be escaped without seeing what follows.
func decidedPrefix(b []byte) int {
	for i := len(b) - 1; i >= 0 && i > len(b)-utf8.UTFMax; i-- {
		if !utf8.RuneStart(b[i]) {
			continue
		}
		if !utf8.FullRune(b[i:]) || string(b[i:]) == "\r" {
			return i
		}
		break
	}
	return len(b)
}

// OneLine is [Printable] with each run of white space folded to one space, and
// none left at either end.
func OneLine(s string) string {
	return strings.Join(strings.Fields(Printable(s)), " ")
}

// Cut shortens s to at most maxBytes, at a rune boundary, and ends it with an
// ellipsis. It returns "" if not even the ellipsis fits.
func Cut(s string, maxBytes int) string {
	const ellipsis = "…"
	if len(s) <= maxBytes {
		return s
	}
	if maxBytes < len(ellipsis) {
		return ""
	}
	end := maxBytes - len(ellipsis)
	for back := 1; back < utf8.UTFMax && end > 0 && !utf8.RuneStart(s[end]); back++ {
		end--
	}
	return s[:end] + ellipsis
}
