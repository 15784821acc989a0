package tui

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/inquest/inquest/internal/query/files"
	"github.com/inquest/inquest/internal/text"
)

// clean makes any text one line that can be drawn: controls become escapes, and tabs spaces.
func clean(s string) string {
	const tabStop = 8
	if s = files.Printable(s); !strings.Contains(s, "\t") {
		return s
	}
	var out strings.Builder
	column := 0
	for part := range strings.SplitAfterSeq(s, "\t") {
		part, tabbed := strings.CutSuffix(part, "\t")
		out.WriteString(part)
		if column += widthOf(part); tabbed {
			gap := tabStop - column%tabStop
			out.WriteString(spaces(gap))
			column += gap
		}
	}
	return out.String()
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// widthOf counts the columns of a text, which may be styled.
func widthOf(s string) int {
	for i := range len(s) {
		if s[i] < ' ' || s[i] >= utf8.RuneSelf {
			return ansi.StringWidth(s)
		}
	}
	return len(s)
}

// fit cuts or pads a text to exactly that many columns.
func fit(s string, width int) string {
	have := widthOf(s)
	if have > width {
		s = ansi.Truncate(s, max(width, 0), "…")
		have = widthOf(s)
	}
	return s + spaces(width-have)
}

// fitEnds is fit for a name or a path, whose end tells as much as its start. It takes no styles.
func fitEnds(s string, width int) string {
	if have := widthOf(s); have > width && width > 4 {
		head := (width - 1) / 2
		s = ansi.Truncate(s, head, "") + "…" + s[offsetOf(s, have-(width-1-head)):]
	}
	return fit(s, width)
}

// offsetOf is the byte offset of the first character that starts at or after a column of clean text.
func offsetOf(s string, column int) (offset int) {
	for column > 0 && offset < len(s) {
		if s[offset] < utf8.RuneSelf && (offset+1 == len(s) || s[offset+1] < utf8.RuneSelf) {
			offset, column = offset+1, column-1
			continue
		}
		cluster, width := ansi.FirstGraphemeCluster(s[offset:], ansi.GraphemeWidth)
		offset, column = offset+len(cluster), column-width
	}
	return offset
}

// wrap breaks a paragraph at spaces, and within a word only where that is wider than a line.
func wrap(lead, paragraph string, width int) (lines []string) {
	hanging := widthOf(lead)
	for line := range strings.Lines(text.Wrap(lead, clean(paragraph), width)) {
		line = strings.TrimSuffix(line, "\n")
		if widthOf(line) <= width {
			lines = append(lines, line)
			continue
		}
		lines = append(lines, chop(ansi.Truncate(line, hanging, ""), ansi.Strip(ansi.TruncateLeft(line, hanging, "")), width)...)
	}
	return lines
}

// chop breaks a line wherever the width ends, and keeps its spacing.
func chop(lead, line string, width int) (lines []string) {
	hanging := widthOf(lead)
	for part := range strings.SplitSeq(ansi.Hardwrap(clean(line), max(width-hanging, 2), true), "\n") {
		lines, lead = append(lines, lead+part), spaces(hanging)
	}
	return lines
}

// block makes lines exactly that many, each exactly that wide.
func block(lines []string, width, height int) []string {
	made := make([]string, max(height, 0))
	copy(made, lines)
	for i, line := range made {
		made[i] = fit(line, width)
	}
	return made
}
