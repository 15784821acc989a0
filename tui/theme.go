package tui

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/inquest/inquest/analyzers/check"
)

// theme uses only the terminal's own palette and attributes, which suit a light
// background and a dark one without asking which it is.
type theme struct {
	plain, bold, faint, selected, match lipgloss.Style
	accent, bad, doubtful               lipgloss.Style
}

func newTheme(color bool) theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI) // NO_COLOR still allows bold and reverse
	renderer.SetHasDarkBackground(true)
	plain := renderer.NewStyle()
	t := theme{
		plain: plain, bold: plain.Bold(true), faint: plain.Faint(true), selected: plain.Reverse(true), match: plain.Reverse(true).Bold(true),
		accent: plain, bad: plain.Bold(true), doubtful: plain,
	}
	if color {
		const black, red, yellow, cyan = lipgloss.Color("0"), lipgloss.Color("1"), lipgloss.Color("3"), lipgloss.Color("6")
		t.accent, t.bad, t.doubtful = plain.Foreground(cyan), plain.Foreground(red), plain.Foreground(yellow)
		t.match = plain.Foreground(black).Background(yellow)
	}
	return t
}

// severity is a word of four letters, so that colour is never the only sign.
func (t *theme) severity(s check.Severity) string {
	style := t.accent
	switch s {
	case check.Critical:
		style = t.bad
	case check.Warning:
		style = t.doubtful
	}
	return style.Bold(true).Render(strings.ToUpper(string(s))[:min(len(s), 4)])
}
