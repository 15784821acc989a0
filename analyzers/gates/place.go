package gates

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyzers/kubelet"
	"github.com/inquest/inquest/bundle"
	replay "github.com/inquest/inquest/internal/replay/gates"
)

// style is how a place is written, and so how it is put right.
type style uint8

const (
	flagStyle      style = iota // --feature-gates=A=true,B=false in a manifest or a unit's environment
	listStyle                   // OpenShift 3: a feature-gates list under an arguments key
	mapStyle                    // a featureGates map
	extraArgsStyle              // kubeadm's ClusterConfiguration
	overrideStyle               // an operator's unsupportedConfigOverrides
	generatedStyle              // written by an OpenShift 4 operator, from the FeatureGate
	observedStyle               // a command line or a log: it shows the settings, but nobody edits it
)

// place is somewhere that gates are set for one sort of process. Many machines can share one.
type place struct {
	process replay.Process
	style   style
	key     string // the field that holds the list, for listStyle
	file    string // names the file or object in a sentence
	path    string // of a file
	owner   bundle.Ref
	source  bundle.Source // cites the place, even if it sets nothing
	entries []kubelet.Value
}

// name fits into a sentence: "proxyArguments in ConfigMap node-config-compute".
func (pl *place) name() string {
	if pl.key == "" {
		return pl.file
	}
	return pl.key + " in " + pl.file
}

func (pl *place) texts() (texts []string) {
	if pl == nil {
		return nil
	}
	for _, entry := range pl.entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

// settings gives each well-formed name once, with its last value. A nil place has none.
func (pl *place) settings() []replay.Setting {
	return replay.Binary{Process: replay.Kubelet}.Settings(pl.texts()...)
}

func (pl *place) setting(name string) (replay.Setting, bool) {
	return settingNamed(pl.settings(), name)
}

func settingNamed(settings []replay.Setting, name string) (replay.Setting, bool) {
	if i := slices.IndexFunc(settings, func(s replay.Setting) bool { return s.Name == name }); i >= 0 {
		return settings[i], true
	}
	return replay.Setting{}, false
}

// cite gives the last entry that names the gate, or else the last that there is, or else the place. A nil place cites nothing.
func (pl *place) cite(name string) bundle.Source {
	if pl == nil {
		return bundle.Source{}
	}
	for _, entry := range slices.Backward(pl.entries) {
		for piece := range strings.SplitSeq(entry.Text, ",") {
			if key, _, _ := strings.Cut(piece, "="); strings.TrimSpace(key) == name {
				return entry.Source
			}
		}
	}
	if len(pl.entries) > 0 {
		return pl.entries[len(pl.entries)-1].Source
	}
	return pl.source
}

// placeIn gives the gates of a command line, of a featureGates map, or of a node-config.yaml's section for that process.
func placeIn(c *bundle.Case, config *kubelet.Config, process replay.Process) *place {
	if config == nil {
		return nil
	}
	type placeKey struct {
		*kubelet.Config
		replay.Process
	}
	return bundle.Memo(c, placeKey{config, process}, func() *place {
		if config.Form == kubelet.NodeConfig {
			return listPlace(config, process, map[replay.Process]string{replay.Kubelet: "kubeletArguments", replay.Proxy: "proxyArguments"}[process])
		}
		pl := &place{process: process, file: config.Name, path: config.Path, owner: config.Owner, source: config.At("featureGates"), entries: config.Gates()}
		switch {
		case config.Form == kubelet.Flags && config.Path == "":
			pl.style = observedStyle
		case config.Form == kubelet.Structured && c.Version().Major >= 4:
			pl.style = generatedStyle
		case config.Form == kubelet.Structured:
			pl.style = mapStyle
		}
		return pl
	})
}

func listPlace(config *kubelet.Config, process replay.Process, keys ...string) *place {
	var field []any
	for _, key := range keys {
		field = append(field, key)
	}
	return &place{
		process: process, style: listStyle, key: keys[len(keys)-1], file: config.Name, path: config.Path, owner: config.Owner,
		source: config.At(field...), entries: config.List(append(keys, "feature-gates")...),
	}
}

// instance is one process on one machine or, where the case shows no machine, the configuration of such a process.
type instance struct {
	replay.Binary
	machine bundle.Ref // zero for a configuration alone
	host    *bundle.Host
	// central is what the cluster hands out, file what lies on the machine, and running the command line.
	central, file, running *place
	guessed                bool // central may not be this machine's
	// layers are in force, from the weakest to the strongest. They are known to be all if complete.
	layers   []*place
	complete bool
	// dropped are the list entries that the audit trap discards.
	dropped []kubelet.Value
	pod     *bundle.Object // its static pod
}

func binaryOf(c *bundle.Case, process replay.Process, minor int) replay.Binary {
	return replay.Binary{Process: process, Minor: minor, OpenShift: c.Version().Major > 0}
}

// present drops the places that the case does not have.
func present(places ...*place) []*place {
	return slices.DeleteFunc(slices.Clone(places), func(pl *place) bool { return pl == nil })
}

// places lists every place that is meant for the process, in force or not, from the central one down.
func (in *instance) places() (places []*place) {
	for _, pl := range present(slices.Concat([]*place{in.central, in.file}, in.layers, []*place{in.running})...) {
		if !slices.Contains(places, pl) {
			places = append(places, pl)
		}
	}
	return places
}

func (in *instance) resolve(name string) replay.Resolution {
	layers := make([]replay.Layer, len(in.layers))
	for i, pl := range in.layers {
		layers[i] = replay.Layer{Source: pl.name(), Settings: pl.settings()}
	}
	return in.Resolve(name, layers...)
}

// title is "the kubelet", "the API server" and so on.
func title(b replay.Binary) string {
	switch {
	case b.Process == replay.APIServer:
		return "the API server"
	case b.Process == replay.ControllerManager && isOpenShift3(b):
		return "the controllers process"
	case b.Process == replay.ControllerManager:
		return "the controller manager"
	case b.Process == replay.Proxy && isOpenShift3(b):
		return "the network proxy"
	case b.Process == replay.Proxy:
		return "kube-proxy"
	}
	return "the " + string(b.Process)
}

func isOpenShift3(b replay.Binary) bool { return b.OpenShift && replay.IsOpenShift3(b.Minor) }
