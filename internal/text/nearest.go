package text

import "strings"

// Nearest returns the candidate that name is most likely a misspelling of, if one is close. Case is ignored.
func Nearest(name string, candidates []string) (string, bool) {
	name = strings.ToLower(name)
	// Further off than this, it is more likely another name.
	best, bestDistance := "", min(len(name)/4, 3)+1
	for _, candidate := range candidates {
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
