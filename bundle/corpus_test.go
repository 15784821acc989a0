package bundle_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	. "github.com/inquest/inquest/bundle/bundletest"
	"github.com/inquest/inquest/bundle/kinds"
)

type plainObject struct {
	APIVersion, Kind string
	Metadata         struct{ Namespace, Name string }
	Items            []plainObject
}

// TestCorpusObjectsEqualAPlainWalk compares the index with tar and the YAML library.
func TestCorpusObjectsEqualAPlainWalk(t *testing.T) {
	paths, _ := filepath.Glob("../../shared/corpus/must-gather-*.tar.*")
	if len(paths) == 0 || testing.Short() {
		t.Skip("no corpus of real bundles beside the checkout, or -short")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			c, want := open(t, path), plainWalk(t, path)
			for _, kind := range c.Kinds() {
				for _, o := range c.Objects(kind) {
					if !want[o.Ref] && inResourceTree(o.File.Path) {
						t.Errorf("extra: %s", o.Ref)
					}
				}
			}
			for ref := range want {
				if c.Object(ref) == nil {
					t.Errorf("missing: %s", ref)
				}
			}
		})
	}
}

func inResourceTree(path string) bool {
	return strings.Contains(path, "namespaces/") || strings.Contains(path, "cluster-scoped-resources/")
}

func plainWalk(t *testing.T, archive string) map[bundle.Ref]bool {
	dir := t.TempDir()
	Must(t, exec.Command("tar", "-xf", archive, "-C", dir, "--exclude=*.log").Run())
	refs := map[bundle.Ref]bool{}
	Must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !inResourceTree(path) || filepath.Ext(path) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(path)
		var top plainObject
		if err == nil && yaml.Unmarshal(data, &top) == nil {
			for _, o := range append(top.Items, top) {
				if o.Metadata.Name != "" {
					refs[bundle.Ref{Kind: kinds.Of(o.APIVersion, o.Kind), Namespace: o.Metadata.Namespace, Name: o.Metadata.Name}] = true
				}
			}
		}
		return err
	}))
	return refs
}
