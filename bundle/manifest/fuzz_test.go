package manifest

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// FuzzSplit checks that nothing crashes, that the shortcuts agree with the full
// parser on every item, and that a list is cut where the library cuts it.
func FuzzSplit(f *testing.F) {
	for _, c := range splitCases {
		f.Add([]byte(c.input))
	}
	for _, seed := range []string{ownedEvent, podItem, podJSON, listHead + podItem + listTail} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		LooksLikeManifest(data)
		LineOf(data, YAML, []string{"items", "0", "kind"})
		LineOf(data, JSON, []string{"items", "0", "kind"})
		_, _ = Split(bytes.NewReader(data), Limits{ObjectSize: 40, Depth: 3, Aliases: 1})
		file := splitThrough(data, 32)
		// Split knows only the line breaks of terminals and editors.
		exotic := bytes.ContainsAny(bytes.ReplaceAll(data, []byte("\r\n"), nil), "\r\u0085\u2028\u2029\ufeff\x00\xff")
		end := int64(0)
		for _, item := range file.Items {
			if item.Offset < end || item.Line != 1+bytes.Count(data[:item.Offset], newline) {
				t.Fatalf("misplaced item %+v", item)
			}
			end = item.Offset + int64(item.Size)
			if !exotic {
				checkItem(t, item, rawOf(data, item))
			}
		}
		if exotic || !hasPrefix(data, listHead) || len(file.Problems) > 0 || len(file.Lists) != 1 || bytes.Count(data, []byte("items")) > 1 {
			return
		}
		for line := range bytes.Lines(data[1:]) {
			if line = firstLine(line); len(line) > 0 && endsDocument(line) || hasPrefix(line, "apiVersion") {
				return // here Split reads more than the library does, by design
			}
		}
		if want, valid := libraryObjects(data); valid {
			if err := compareWithLibrary(data, file, want); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func checkItem(t *testing.T, item Item, raw []byte) {
	object, err := ToJSON(raw, item.Format)
	if err != nil {
		return // scanning does not notice every fault
	}
	want, _ := new(names).identify(object)
	got := identityOf(item)
	if want.Kind == "" {
		got.Kind = ""
	}
	if want.APIVersion == "" {
		got.APIVersion = ""
	}
	if !reflect.DeepEqual(got, want.Item) {
		t.Fatalf("%q: got %+v, want %+v", raw, got, want.Item)
	}
	if item.Format == JSON || parseNodes(raw) == nil {
		return
	}
	value, _ := decode(object)
	eachPath(value, nil, func(path []string) {
		line, exact := LineOf(raw, YAML, path)
		if isElement(raw) {
			path = append([]string{"0"}, path...)
		}
		wantLine, wantExact := lineInNodes(raw, path)
		// The parser places an element at its content, which may be below its dash.
		_, err := strconv.Atoi(path[len(path)-1])
		if wantExact && (!exact || line > wantLine || line < wantLine && err != nil) && !repeatsKey(raw, path) {
			t.Fatalf("%q, %q: line %d %v, want %d", raw, path, line, exact, wantLine)
		}
	})
}

// repeatsKey reports whether some step of path may be written twice; LineOf cites the first.
func repeatsKey(raw []byte, path []string) bool {
	node := parseNodes(raw)
	for _, step := range path {
		count := 0
		for _, inner := range node.Content {
			if strings.EqualFold(inner.Value, step) {
				count++
			}
		}
		if _, node = child(node, step); count > 1 {
			return true
		}
	}
	return false
}

func eachPath(value any, path []string, visit func([]string)) {
	if len(path) > 0 {
		visit(path)
	}
	if len(path) == 6 {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			eachPath(inner, append(path, key), visit)
		}
	case []any:
		for i, inner := range value {
			eachPath(inner, append(path, strconv.Itoa(i)), visit)
		}
	}
}
