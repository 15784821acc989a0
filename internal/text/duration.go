package text

import (
	"strconv"
	"strings"
	"time"
)

// ParseDuration is time.ParseDuration with days too: "30m", "2d", "1d12h".
func ParseDuration(typed string) (time.Duration, error) {
	if days, rest, ok := strings.Cut(typed, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			typed = strconv.FormatUint(24*n, 10) + "h" + rest
		}
	}
	return time.ParseDuration(typed)
}
