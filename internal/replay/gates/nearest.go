package gates

import "strings"

// Nearest returns the name, among those the release knows, that name is most
// likely a misspelling of. It returns false when none is close, or when name is
// a real gate of any release.
func Nearest(name string, minor int) (string, bool) {
	if Lookup(name, minor).Status != Unknown {
		return "", false
	}
	name = strings.ToLower(name)
	// Further off than this, it is more likely another gate, such as one of OpenShift's.
	best, bestDistance := "", min(len(name)/4, 3)+1
	for _, candidate := range Names(minor) {
		if max(len(candidate)-len(name), len(name)-len(candidate)) >= bestDistance {
			continue
		}
		if d := editDistance(name, strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
