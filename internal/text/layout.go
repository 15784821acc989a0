package text

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Wrap returns a paragraph as lines that hang under the end of lead. It breaks only at
// spaces, so that names and paths can be copied whole, and not at all if width is 0.
func Wrap(lead, paragraph string, width int) string {
	var out strings.Builder
	out.WriteString(lead)
	hanging := ansi.StringWidth(lead)
	column := hanging
	for i, word := range strings.Split(paragraph, " ") {
		size := ansi.StringWidth(word)
		if i > 0 && width > 0 && column+1+size > width {
			out.WriteString("\n" + strings.Repeat(" ", hanging))
			column = hanging
		} else if i > 0 {
			out.WriteString(" ")
			column++
		}
		out.WriteString(word)
		column += size
	}
	return out.String() + "\n"
}

// Align returns the rows of a table as lines, with two spaces between columns.
func Align(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		lines[r] = strings.TrimRight(line.String(), " ")
	}
	return lines
}
