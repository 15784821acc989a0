package analyzers

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/analyzers/checktest"
	"github.com/inquest/inquest/analyzers/run"
	"github.com/inquest/inquest/bundle"
	. "github.com/inquest/inquest/bundle/bundletest"
)

func analyze(t *testing.T, stdin []byte, paths ...string) *run.Result {
	t.Helper()
	c, err := bundle.Open(t.Context(), paths, bundle.Options{Signatures: run.Signatures(All), Stdin: bytes.NewReader(stdin)})
	Must(t, err)
	defer c.Close()
	result, err := run.Analyze(t.Context(), c, All)
	Must(t, err)
	checktest.Sound(t, c, result)
	return result
}

// gist is all of a result that may not depend on packing.
func gist(r *run.Result, withEvidence bool) string {
	var out strings.Builder
	fmt.Fprintln(&out, r.Case.Version, r.Case.CollectedAt, r.Case.Objects, r.Case.Damage, r.Unread, r.Analyzers)
	for _, f := range r.Findings {
		fmt.Fprintln(&out, f.ID, f.Severity, f.Confidence, f.Summary, f.Objects, f.CausedBy)
		for _, e := range f.Evidence {
			if withEvidence {
				fmt.Fprintln(&out, " ", strings.TrimSuffix(path.Base(e.Path), ".gz"), e.Line, e.Text)
			}
		}
	}
	return out.String()
}

func split(t *testing.T, data []byte, suffixes ...string) (paths []string) {
	var parts Files
	for chunk := range slices.Chunk(data, len(data)/len(suffixes)+1) {
		parts = append(parts, File{Name: "case.tar.gz" + suffixes[len(parts)], Data: chunk})
	}
	dir := parts.Folder(t)
	for _, part := range parts {
		paths = append(paths, filepath.Join(dir, part.Name))
	}
	return paths
}

func TestTheSameFindingsHoweverItIsPacked(t *testing.T) {
	for name, files := range map[string]Files{
		"must-gather": Load(t, "../bundle/testdata/must-gather.txtar"),
		"sosreports":  Load(t, "../testdata/cases"),
	} {
		clean := analyze(t, nil, files.Folder(t))
		if len(clean.Findings) == 0 {
			t.Fatal(name, "has no findings to compare")
		}
		for form, pack := range packings(files) {
			t.Run(name+"/"+form, func(t *testing.T) {
				stdin, paths := pack(t)
				if got, want := gist(analyze(t, stdin, paths...), true), gist(clean, true); got != want {
					t.Errorf("got\n%swant\n%s", got, want)
				}
			})
		}
	}
}

type packing func(*testing.T) (stdin []byte, paths []string)

func packings(files Files) map[string]packing {
	saved := func(name string, pack func(*testing.T) []byte) packing {
		return func(t *testing.T) ([]byte, []string) { return nil, []string{Save(t, name, pack(t))} }
	}
	tarred := func(files Files) packing {
		return saved("case.tar", func(t *testing.T) []byte { return files.Tar(t) })
	}
	tgz := func(t *testing.T) []byte { return Gzip(t, files.Tar(t)) }
	parts := func(given int, suffixes ...string) packing {
		return func(t *testing.T) ([]byte, []string) { return nil, split(t, tgz(t), suffixes...)[:given] }
	}
	shuffled := slices.Clone(files)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(files), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	twins := files.Edit(func(f *File) {
		f.Name, f.Data = path.Join(path.Dir(f.Name), "._"+path.Base(f.Name)), []byte("\x00\x05\x16\x07Mac OS X")
	})
	return map[string]packing{
		"tar":              tarred(files),
		"dot slash":        tarred(files.Under("./")),
		"wrappers":         tarred(files.Under("case 0123/must-gather.local.1/quay-io-image-sha256-0f/")),
		"shuffled":         tarred(shuffled),
		"gzip named tar":   saved("case.tar", tgz),
		"no extension":     saved("attachment", tgz),
		"compressed twice": saved("case.tgz.gz", func(t *testing.T) []byte { return Gzip(t, tgz(t)) }),
		"padded":           saved("case.tgz", func(t *testing.T) []byte { return append(tgz(t), make([]byte, 4096)...) }),
		"zstd":             saved("case.zip", func(t *testing.T) []byte { return Zstd(t, files.Tar(t)) }),
		"xz":               saved("case.yaml", func(t *testing.T) []byte { return Through(t, "xz", files.Tar(t)) }),
		"bzip2":            saved("case.tbz", func(t *testing.T) []byte { return Through(t, "bzip2", files.Tar(t)) }),
		"zip":              saved("case.tar.gz", func(t *testing.T) []byte { return files.Zip(t) }),
		"windows zip": saved("case.zip", func(t *testing.T) []byte {
			return files.Under("case/").Edit(func(f *File) { f.Name = strings.ReplaceAll(f.Name, "/", `\`) }).Zip(t)
		}),
		"macOS zip": saved("case.zip", func(t *testing.T) []byte {
			return slices.Concat(files, twins.Under("__MACOSX/"), Files{{Name: ".DS_Store", Data: []byte{0, 0, 0, 1}}}).Zip(t)
		}),
		"macOS tar":  tarred(slices.Concat(twins, files)),
		"tgz in zip": saved("case.zip", func(t *testing.T) []byte { return Files{{Name: "a/b.tgz", Data: tgz(t)}}.Zip(t) }),
		"zip in tar": saved("case.tar", func(t *testing.T) []byte { return Files{{Name: "b", Data: files.Zip(t)}}.Tar(t) }),
		"gzipped logs": saved("case.tar", func(t *testing.T) []byte {
			return files.Edit(func(f *File) {
				if strings.HasSuffix(f.Name, ".log") {
					f.Name, f.Data = f.Name+".gz", Gzip(t, f.Data)
				}
			}).Tar(t)
		}),
		"CRLF":             tarred(files.Replace("\n", "\r\n")),
		"first of .aa":     parts(1, ".aa", ".ab", ".ac"),
		"all of .00":       parts(3, ".00", ".01", ".02"),
		"first of .001":    parts(1, ".001", ".002"),
		"first of .partaa": parts(1, ".partaa", ".partab"),
		"folder of parts": func(t *testing.T) ([]byte, []string) {
			return nil, []string{filepath.Dir(split(t, tgz(t), ".aa", ".ab")[0])}
		},
		"stdin":     func(t *testing.T) ([]byte, []string) { return tgz(t), []string{"-"} },
		"stdin zip": func(t *testing.T) ([]byte, []string) { return files.Zip(t), []string{"-"} },
	}
}

func TestTheSameFindingsHoweverLooseFilesAreSaved(t *testing.T) {
	var documents, asJSON, items []string
	for _, f := range Load(t, "../bundle/testdata/must-gather.txtar") {
		if path.Base(f.Name) == "cart-5d9c-x7k2p.yaml" || strings.Contains(f.Name, "/nodes/") {
			document := strings.TrimPrefix(string(f.Data), "---\n")
			converted, err := yaml.YAMLToJSON(f.Data)
			Must(t, err)
			documents, asJSON = append(documents, document), append(asJSON, string(converted))
			items = append(items, "- "+strings.ReplaceAll(strings.TrimSpace(document), "\n", "\n  ")+"\n")
		}
	}
	list := "apiVersion: v1\nitems:\n" + strings.Join(items, "") + "kind: List\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(list, "\n", "\r\n"))
	Must(t, err)
	clean := analyze(t, nil, Save(t, "all.yaml", []byte(list)))
	if len(clean.Findings) == 0 {
		t.Fatal("no findings to compare")
	}
	for form, content := range map[string]string{
		"documents":  strings.Join(documents, "---\n"),
		"CRLF":       strings.ReplaceAll(list, "\n", "\r\n"),
		"BOM":        "\ufeff" + list,
		"PowerShell": utf16,
		"prompt":     "[root@m1 ~]# oc get node,pod -o yaml\n" + list + "[root@m1 ~]# ",
		"JSON list":  `{"apiVersion":"v1","kind":"List","items":[` + strings.Join(asJSON, ",") + "]}",
		"bare array": "[" + strings.Join(asJSON, ",\n") + "]",
		"JSON lines": strings.Join(asJSON, "\n"),
		"gzipped":    string(Gzip(t, []byte(list))),
	} {
		if got, want := gist(analyze(t, nil, Save(t, "output.txt", []byte(content))), false), gist(clean, false); got != want {
			t.Errorf("%s: got\n%swant\n%s", form, got, want)
		}
	}
}
