package bundle

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// rowsOf yields each line that is not blank, with its words. A nil file has none.
func rowsOf(f *File) iter.Seq2[Line, []string] {
	return func(yield func(Line, []string) bool) {
		if f == nil {
			return
		}
		for line := range f.Lines() {
			if words := strings.Fields(line.Text); len(words) > 0 && !yield(line, words) {
				return
			}
		}
	}
}

// Setting is a value that a host reports.
type Setting struct {
	Value  string
	Source Source
}

// labelled finds the first line of the form "label: value" that has one of the labels.
func labelled(f *File, labels ...string) Setting {
	for line := range rowsOf(f) {
		if label, value, ok := strings.Cut(line.Text, ":"); ok && slices.Contains(labels, strings.TrimSpace(label)) {
			return Setting{strings.TrimSpace(value), line.Source()}
		}
	}
	return Setting{}
}

// Kernel is the running kernel's release, or zero.
func (h *Host) Kernel() Setting {
	for line, words := range rowsOf(cmp.Or(h.Output("uname -a"), h.Bundle.File("uname"))) {
		if len(words) > 2 && words[0] == "Linux" {
			return Setting{words[2], line.Source()}
		}
	}
	return h.Sysctl("kernel.osrelease")
}

// Sysctl is a kernel parameter, such as "kernel.pid_max", or zero.
func (h *Host) Sysctl(name string) Setting {
	for line, words := range rowsOf(h.File("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))) {
		return Setting{strings.Join(words, " "), line.Source()}
	}
	for line, words := range rowsOf(h.Output("sysctl -a")) {
		if len(words) > 2 && words[0] == name {
			return Setting{strings.Join(words[2:], " "), line.Source()}
		}
	}
	return Setting{}
}

// Container is the container technology, such as "lxc", where the host is itself a container; otherwise zero.
func (h *Host) Container() Setting {
	status := h.Output("hostnamectl status", "hostnamectl")
	if chassis := labelled(status, "Chassis"); strings.HasPrefix(chassis.Value, "container") {
		if technology := labelled(status, "Virtualization"); technology.Value != "" {
			return technology
		}
		return chassis
	}
	return Setting{}
}

// Load is what uptime reports.
type Load struct {
	Uptime             time.Duration // zero if unknown
	One, Five, Fifteen float64
	Source             Source
}

// Load gives the uptime and the load averages.
func (h *Host) Load() (Load, bool) {
	for line := range rowsOf(cmp.Or(h.Output("uptime"), h.Bundle.File("uptime"))) {
		_, averages, _ := strings.Cut(line.Text, "load average:")
		words := strings.Fields(averages)
		if len(words) != 3 {
			continue
		}
		load := Load{Source: line.Source()}
		load.Uptime, _ = h.Bundle.Age(h.BootedAt)
		for i, average := range []*float64{&load.One, &load.Five, &load.Fifteen} {
			// Some locales write a decimal comma.
			*average, _ = strconv.ParseFloat(strings.ReplaceAll(strings.TrimSuffix(words[i], ","), ",", "."), 64)
		}
		return load, true
	}
	return Load{}, false
}

// CPU describes the processors.
type CPU struct {
	Count  int // logical processors
	Model  string
	Source Source
}

// CPU reads lscpu, or else /proc/cpuinfo.
func (h *Host) CPU() (CPU, bool) {
	lscpu, cpuinfo := h.Output("lscpu"), h.File("/proc/cpuinfo")
	stated := labelled(lscpu, "CPU(s)")
	if count, err := strconv.Atoi(stated.Value); err == nil && count > 0 {
		return CPU{count, labelled(lscpu, "Model name").Value, stated.Source}, true
	}
	cpu := CPU{Model: labelled(cpuinfo, "model name").Value}
	for line, words := range rowsOf(cpuinfo) {
		if words[0] == "processor" {
			cpu.Count, cpu.Source = cpu.Count+1, line.Source()
		}
	}
	return cpu, cpu.Count > 0
}

// Memory is /proc/meminfo, in bytes.
type Memory struct {
	Total, Available    int64
	SwapTotal, SwapFree int64
	HugePages           int64  // set aside, whether in use or not
	Source              Source // of Available
	TotalSource         Source
}

// Memory gives the host's memory. Where the kernel is too old to say what is available, that is free plus cached.
func (h *Host) Memory() (Memory, bool) {
	values, sources := map[string]int64{}, map[string]Source{}
	for line, words := range rowsOf(h.File("/proc/meminfo")) {
		if len(words) < 2 {
			continue
		}
		if n, err := strconv.ParseUint(words[1], 10, 40); err == nil {
			values[words[0]], sources[words[0]] = int64(n), line.Source()
		}
	}
	m := Memory{
		Total: values["MemTotal:"] << 10, Available: values["MemAvailable:"] << 10,
		SwapTotal: values["SwapTotal:"] << 10, SwapFree: values["SwapFree:"] << 10,
		HugePages: values["HugePages_Total:"] * values["Hugepagesize:"] << 10,
		Source:    sources["MemAvailable:"], TotalSource: sources["MemTotal:"],
	}
	if m.Source.IsZero() {
		m.Available, m.Source = (values["MemFree:"]+values["Buffers:"]+values["Cached:"])<<10, sources["MemFree:"]
	}
	return m, m.Total > 0 && !m.Source.IsZero()
}

// Interface is a network interface.
type Interface struct {
	Name      string
	State     string // UP, DOWN or UNKNOWN; "" where only addresses were collected
	MTU       int
	Addresses []netip.Prefix
	Source    Source
}

// Interfaces lists the network interfaces, in the kernel's order.
func (h *Host) Interfaces() (found []Interface) {
	for line, words := range rowsOf(cmp.Or(h.Output("ip -d address", "ip address", "ip -o addr"), h.Bundle.File("ip_addr"))) {
		if _, err := strconv.Atoi(strings.TrimSuffix(words[0], ":")); err == nil && len(words) > 2 {
			name, _, _ := strings.Cut(strings.TrimSuffix(words[1], ":"), "@")
			if len(found) == 0 || found[len(found)-1].Name != name {
				found = append(found, Interface{Name: name, Source: line.Source()})
			}
		}
		for i := 1; i < len(words) && len(found) > 0; i++ {
			current := &found[len(found)-1]
			switch before := words[i-1]; {
			case before == "inet" || before == "inet6":
				if prefix, err := netip.ParsePrefix(words[i]); err == nil {
					current.Addresses = append(current.Addresses, prefix)
				}
			case before == "mtu" && current.MTU == 0:
				current.MTU, _ = strconv.Atoi(words[i])
			case before == "state" && current.State == "":
				current.State = words[i]
			}
		}
	}
	return found
}
