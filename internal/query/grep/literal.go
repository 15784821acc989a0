package grep

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// literal is text that a matching line must hold.
type literal struct {
	text   []byte
	folded bool // its ASCII letters match in either case
}

// mostLiterals is where one pass for each stops being cheaper than the regular expression.
const mostLiterals = 64

// required gives literals of which every match holds one, or none if there is no such set.
// They are exact if holding one is also enough.
func required(re *syntax.Regexp) (literals []literal, exact bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return longestRun(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			literals, _ = required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if rival, _ := required(part); shortest(rival) > shortest(literals) {
				literals = rival
			}
		}
	case syntax.OpAlternate:
		exact = true
		for _, branch := range re.Sub {
			own, ownExact := required(branch)
			if literals = append(literals, own...); len(own) == 0 || len(literals) > mostLiterals {
				return nil, false
			}
			exact = exact && ownExact
		}
	}
	return literals, exact
}

func shortest(literals []literal) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// longestRun keeps the longest stretch that can be compared byte by byte. That leaves out
// the rune which stands for invalid UTF-8, and letters with a case outside ASCII, as k and s have.
func longestRun(runes []rune, folded bool) (literals []literal, exact bool) {
	var best, run []byte
	exact = true
	for _, r := range runes {
		if r == '\n' || r == utf8.RuneError || !utf8.ValidRune(r) || folded && foldsBeyondASCII(r) {
			run, exact = nil, false
		} else if run = utf8.AppendRune(run, r); len(run) > len(best) {
			best = run
		}
	}
	if len(best) == 0 {
		return nil, false
	}
	return []literal{{best, folded}}, exact
}

func foldsBeyondASCII(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other >= utf8.RuneSelf || r >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// byteCounts is how often each byte occurs in a sample of a text.
type byteCounts [256]uint16

func (counts *byteCounts) sample(text []byte) {
	const stride = 127 // a prime, so that it does not fall in step with lines of one length
	for i := 0; i < len(text); i += stride {
		counts[text[i]]++
	}
}

// appendLines appends the start of each line of text that holds the literal, perhaps twice and out of order.
// It looks for the byte that is rarest in this text, which is several times as fast as looking for the first.
func (l literal) appendLines(starts []int, text []byte, counts *byteCounts) []int {
	rarest, fewest := 0, int(^uint(0)>>1)
	for i, b := range l.text {
		count := int(counts[b])
		if other := l.otherCase(b); other != b {
			count += int(counts[other])
		}
		if count < fewest {
			rarest, fewest = i, count
		}
	}
	anchor := l.text[rarest]
	if other := l.otherCase(anchor); other != anchor {
		starts = l.appendAnchored(starts, text, other, rarest)
	}
	return l.appendAnchored(starts, text, anchor, rarest)
}

func (l literal) otherCase(b byte) byte {
	const caseBit = 'a' - 'A'
	if lower := b | caseBit; l.folded && lower >= 'a' && lower <= 'z' {
		return b ^ caseBit
	}
	return b
}

func (l literal) appendAnchored(starts []int, text []byte, anchor byte, offset int) []int {
	for at := 0; at+len(l.text) <= len(text); at++ {
		skipped := bytes.IndexByte(text[at+offset:len(text)-len(l.text)+offset+1], anchor)
		if skipped < 0 {
			break
		}
		at += skipped
		if here := text[at : at+len(l.text)]; l.folded && bytes.EqualFold(here, l.text) || bytes.Equal(here, l.text) {
			starts = append(starts, bytes.LastIndexByte(text[:at], '\n')+1)
			at = lineEnd(text, at)
		}
	}
	return starts
}

func lineEnd(text []byte, from int) int {
	if length := bytes.IndexByte(text[from:], '\n'); length >= 0 {
		return from + length
	}
	return len(text)
}
