package archive

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// partsOf gives, in order, the parts of the split archive that file belongs to
// (.aa, .ab or .00, .01 or .001, .002), or else the file alone.
func partsOf(file string, stat func(string) (fs.FileInfo, error)) []string {
	alone := []string{file}
	stem, suffix := cutPartSuffix(file)
	if suffix == "" {
		return alone
	}
	exists := func(suffix string) bool {
		info, err := stat(stem + suffix)
		return err == nil && info.Mode().IsRegular()
	}
	first := strings.Repeat("a", len(suffix))
	if suffix[0] <= '9' {
		if first = strings.Repeat("0", len(suffix)); !exists(first) {
			first = successor(first)
		}
	}
	if !exists(first) || !exists(successor(first)) {
		return alone
	}
	// Rotated logs and numbered archives are named alike, but each of them stands alone.
	start, next := formatOf(stem+first), formatOf(stem+successor(first))
	if start == plain || next == start && start != tarball {
		return alone
	}
	var parts []string
	for s := first; s != "" && exists(s); s = successor(s) {
		parts = append(parts, stem+s)
	}
	if !slices.Contains(parts, file) {
		return alone
	}
	return parts
}

// cutPartSuffix splits off the two or three last characters, if split(1) could have written them.
func cutPartSuffix(file string) (stem, suffix string) {
	base := filepath.Base(file)
	digits := len(base) - len(strings.TrimRight(base, "0123456789"))
	letters := len(base) - len(strings.TrimRight(base, "abcdefghijklmnopqrstuvwxyz"))
	width := 0
	switch {
	case digits >= 2 && digits <= 4 && base[len(base)-digits] == '0':
		width = digits
	case digits == 2:
		width = 2
	case letters >= 2 && base[len(base)-2] <= 'f': // up to 156 parts; later letters are ordinary words
		width = 2
	}
	return file[:len(file)-width], file[len(file)-width:]
}

func successor(suffix string) string {
	next := []byte(suffix)
	for i := len(next) - 1; i >= 0; i-- {
		switch next[i] {
		case 'z':
			next[i] = 'a'
		case '9':
			next[i] = '0'
		default:
			next[i]++
			return string(next)
		}
	}
	return ""
}

func formatOf(path string) format {
	file, err := os.Open(path)
	if err != nil {
		return plain
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, tarBlock)
	n, _ := io.ReadFull(file, head) // a short file is judged by what it has
	return sniff(head[:n])
}
