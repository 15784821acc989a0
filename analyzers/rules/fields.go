package rules

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/text"
)

// fields reads one YAML mapping. Each value is taken as the text that was typed,
// so that 4.10 stays 4.10. A fault goes to the loader, and reads as a zero value.
type fields struct {
	*loader
	what   string
	start  int
	values map[string]*yaml.Node // nil if the node was no mapping
	// misspelt are the keys that a fault has already suggested.
	misspelt []string
}

func (l *loader) fields(node *yaml.Node, what string, known ...string) *fields {
	f := &fields{loader: l, what: what, start: node.Line}
	if node = resolve(node); node.Kind != yaml.MappingNode {
		l.refuse(f.start, "%s takes the keys %s", what, text.List(known, 0))
		return f
	}
	f.values = map[string]*yaml.Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if _, repeated := f.values[key.Value]; repeated {
			l.refuse(key.Line, "the key %q is given twice", key.Value)
		} else if slices.Contains(known, key.Value) {
			f.values[key.Value] = resolve(pair[1])
		} else {
			nearest, _ := text.Nearest(key.Value, known)
			f.misspelt = append(f.misspelt, nearest)
			l.refuse(key.Line, "unknown key %q in %s; %s", key.Value, what, suggest(key.Value, known))
		}
	}
	return f
}

func suggest(typed string, known []string) string {
	if nearest, ok := text.Nearest(typed, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "want one of " + strings.Join(known, ", ")
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && strings.TrimSpace(node.Value) == ""
}

func (f *fields) has(key string) bool { return f.values[key] != nil && !isNull(f.values[key]) }

func (f *fields) require(keys ...string) {
	for _, key := range keys {
		if f.values != nil && !f.has(key) && !slices.Contains(f.misspelt, key) {
			f.refuseAt(key, "%s needs %q", f.what, key)
		}
	}
}

func (f *fields) refuseAt(key, format string, args ...any) {
	line := f.start
	if value := f.values[key]; value != nil {
		line = value.Line
	}
	f.refuse(line, format, args...)
}

const quotePlaceholder = "a text that starts with a placeholder needs 'single quotes' around it"

func (f *fields) text(key string) string {
	if !f.has(key) {
		return ""
	}
	if value := f.values[key]; value.Kind != yaml.ScalarNode {
		f.refuseAt(key, "%s must be text; if it starts with { or [, put it in 'single quotes'", key)
	}
	return f.values[key].Value
}

// list takes a single value as a list of one.
func (f *fields) list(key string) (items []*yaml.Node) {
	if !f.has(key) {
		return nil
	}
	if value := f.values[key]; value.Kind != yaml.SequenceNode {
		return []*yaml.Node{value}
	}
	for _, item := range f.values[key].Content {
		items = append(items, resolve(item))
	}
	return items
}

// parsed gives the zero value for an absent key.
func parsed[T any](f *fields, key string, parse func(string) (T, error)) (value T) {
	if typed := f.text(key); typed != "" {
		var err error
		if value, err = parse(typed); err != nil {
			f.refuseAt(key, "%s: %v", key, err)
		}
	}
	return value
}

func oneOf[T ~string](allowed ...T) func(string) (T, error) {
	return func(typed string) (T, error) {
		var names []string
		for _, value := range allowed {
			if names = append(names, string(value)); strings.EqualFold(typed, string(value)) {
				return value, nil
			}
		}
		return "", fmt.Errorf("%q is unknown; %s", typed, suggest(typed, names))
	}
}

// revision hashes a rule that was accepted, and so has no cycle. Comments and layout do not count.
func revision(rule *yaml.Node) string {
	hash := sha256.New()
	writeNode(hash, rule)
	return fmt.Sprintf("@%x", hash.Sum(nil)[:12])
}

func writeNode(out io.Writer, node *yaml.Node) {
	node = resolve(node)
	_, _ = fmt.Fprintf(out, "%d %d %q ", node.Kind, len(node.Content), node.Value) // a hash does not fail
	for _, child := range node.Content {
		writeNode(out, child)
	}
}
