// Package quietterm keeps Bubble Tea from querying the terminal as the program starts.
//
// Its init asks for the background colour, whatever the command, and waits five seconds
// if nothing answers. It does not ask where TERM names screen, so TERM says that for a moment.
// This package must import only os: that is what has it initialised first.
package quietterm

import "os"

var term, wasSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "screen") } // only a bad name fails

// Restore puts TERM back. Call it from the init of the package that imports Bubble Tea.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
