package text

import "strings"

// ShellQuote returns s as one word for a POSIX shell. Plain words stay bare.
func ShellQuote(s string) string {
	// zsh expands a leading "=" to a command's path.
	if s != "" && s[0] != '=' && !strings.ContainsFunc(s, specialInShell) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

func specialInShell(r rune) bool {
	alphanumeric := (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9')
	return !alphanumeric && !strings.ContainsRune("-_./:=,@%+", r)
}

// Command returns a command line that passes exactly these arguments.
func Command(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = ShellQuote(arg)
	}
	return strings.Join(words, " ")
}
