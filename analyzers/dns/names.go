package dns

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/inquest/inquest/bundle"
)

// nameUse is a host name in a container's environment or command line.
type nameUse struct {
	name   string
	where  string // fits in a sentence
	source bundle.Source
}

// A host name stands after a URL's scheme or user, before a port, or ends in .svc or a domain below that.
var hostPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://(?:[^/@\s]*@)?([a-z][a-z0-9.-]*)|([a-z][a-z0-9.-]*):\d{2,5}\b|([a-z][a-z0-9.-]*\.svc\b[a-z0-9.-]*)`)
})

func namesIn(s Spec) (uses []nameUse) {
	add := func(value, where string, source bundle.Source) {
		if !strings.Contains(value, ":") && !strings.Contains(value, ".svc") {
			return
		}
		for _, match := range hostPattern().FindAllStringSubmatch(value, -1) {
			name := strings.TrimSuffix(cmp.Or(match[1:]...), ".")
			uses = append(uses, nameUse{name, where, source.Containing(name)})
		}
	}
	for i, container := range s.Containers {
		at := s.Source.At("containers", i)
		for j, variable := range container.Env {
			where, source := fmt.Sprintf("variable %s of container %s", variable.Name, container.Name), at.At("env", j, "value")
			switch upper := strings.ToUpper(variable.Name); {
			case upper == "NO_PROXY":
			case (strings.Contains(upper, "HOST") || strings.HasSuffix(upper, "SERVER")) && !strings.ContainsAny(variable.Value, ":/, "):
				uses = append(uses, nameUse{variable.Value, where, source})
			default:
				add(variable.Value, where, source)
			}
		}
		for j, word := range container.Command {
			add(word, "the command of container "+container.Name, at.At("command", j))
		}
		for j, word := range container.Args {
			add(word, "the arguments of container "+container.Name, at.At("args", j))
		}
	}
	return uses
}
