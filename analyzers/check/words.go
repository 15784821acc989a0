package check

import (
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/redact"
	"github.com/inquest/inquest/internal/text"
)

const longestQuote = 300

// Excerpt fits a bundle's message into a sentence. It masks first, since a credential cut short is no longer recognised.
func Excerpt(message string) string {
	return text.Cut(text.OneLine(redact.Text(message)), longestQuote)
}

// Quote is an Excerpt in quotation marks.
func Quote(message string) string { return "“" + strings.TrimSpace(Excerpt(message)) + "”" }

// QuoteLine quotes a log line's message, masked with regard to the lines around it.
func QuoteLine(line bundle.Line) string {
	cited := line.Source().Cite()
	return Quote(redact.Line(line.Message(), redact.Context{Before: cited.Before, After: cited.After}))
}

// Verbatim marks lines to be shown as written, after a sentence of a Cause or a Fix.
func Verbatim(lines ...string) string {
	var block strings.Builder
	for _, line := range lines {
		block.WriteString("\n  " + strings.ReplaceAll(line, "\n", "\n  "))
	}
	return block.String() + "\n"
}

// Names lists a few objects by namespace and name: "web/a, web/b and 7 more".
func Names(refs []bundle.Ref) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Path()
	}
	return text.List(names, 4)
}
