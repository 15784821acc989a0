package report

import "strings"

// Block is a paragraph of a finding's cause or fix, or a run of its lines that are shown as written.
type Block struct {
	Text     string
	Verbatim bool
}

// Blocks cuts a cause or a fix into its blocks. See check.Finding for the form.
func Blocks(prose string) (blocks []Block) {
	for line := range strings.SplitSeq(prose, "\n") {
		rest, verbatim := strings.CutPrefix(line, "  ")
		switch last := len(blocks) - 1; {
		case verbatim && last >= 0 && blocks[last].Verbatim:
			blocks[last].Text += "\n" + rest
		case verbatim:
			blocks = append(blocks, Block{rest, true})
		case strings.TrimSpace(line) != "":
			blocks = append(blocks, Block{Text: strings.TrimSpace(line)})
		}
	}
	return blocks
}
