package text

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func TestMarkdownKeepsHostileTextAsText(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	render := func(source string) (tags []string, shown string) {
		var out bytes.Buffer
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &out); err != nil {
			t.Fatal(err)
		}
		return tag.FindAllString(out.String(), -1), OneLine(html.UnescapeString(tag.ReplaceAllString(out.String(), "")))
	}
	places := map[string]func(string) string{
		"paragraph": Markdown,
		"item":      func(s string) string { return "- " + Markdown(s) },
		"cell":      func(s string) string { return "| " + Markdown(s) + " |\n|---|\n" },
		"code":      MarkdownCode,
		"block":     func(s string) string { return MarkdownBlock("", s) },
	}
	for _, hostile := range []string{
		"![x](http://evil.test/a.png)", "[a](b)", "<img src=x onerror=y>", "a | b", `a \| b`, "a\n\n# b", "```\nout\n```", "`", "a`` b",
		"https://evil.test", "www.evil.test", "me@evil.test", "1. one", "2) two", "- x", "---", "> q", "**b** _i_ ~~s~~", "&lt;", "[ ] x", "\x1b[2J", "[r]: x",
	} {
		for name, place := range places {
			plainTags, _ := render(place("plain"))
			if tags, shown := render(place(hostile)); !slices.Equal(tags, plainTags) || shown != OneLine(hostile) {
				t.Errorf("%q in a %s shows as %q with %v", hostile, name, shown, tags)
			}
		}
		if _, shown := render("| " + MarkdownCodeCell(hostile) + " |\n|---|\n"); shown != OneLine(hostile) {
			t.Errorf("%q in a cell of code shows as %q", hostile, shown)
		}
	}
}
