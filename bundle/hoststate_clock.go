package bundle

import (
	"cmp"
	"strings"
	"time"
)

// ClockSync is how a host keeps its time.
type ClockSync struct {
	Synchronized bool
	Source       Source
	// Service is timedatectl's word on the time service: active, inactive, n/a, yes or no.
	Service Setting
	// Offset is how far ahead of its time source chrony finds the clock.
	Offset       time.Duration
	OffsetSource Source
	Servers      []TimeServer
}

// TimeServer is a source of chronyd or ntpd.
type TimeServer struct {
	Name      string
	Reachable bool // it answered one of the last eight polls
	Selected  bool
	Source    Source
}

// ClockSync reads chronyc, ntpstat, ntpq and timedatectl. ok is false where none says whether the clock is synchronised.
func (h *Host) ClockSync() (clock ClockSync, ok bool) {
	status, tracking := cmp.Or(h.Output("timedatectl"), h.Bundle.File("date")), h.Output("chronyc tracking", "chronyc -n tracking")
	clock.Service, clock.Servers = labelled(status, "NTP service", "NTP enabled", "Network time on"), h.timeServers()
	if kernel := labelled(status, "System clock synchronized", "NTP synchronized"); kernel.Value != "" {
		clock.Synchronized, clock.Source = kernel.Value == "yes", kernel.Source
	}
	// The daemons outrank timedatectl, whose flag chronyd sets only with its rtcsync option.
	for line, words := range rowsOf(h.Output("ntpstat")) {
		if words[0] == "synchronised" || words[0] == "unsynchronised" {
			clock.Synchronized, clock.Source = words[0] == "synchronised", line.Source()
		}
	}
	if leap := labelled(tracking, "Leap status"); leap.Value != "" {
		clock.Synchronized, clock.Source = leap.Value != "Not synchronised", leap.Source
	}
	system := labelled(tracking, "System time")
	if seconds, direction, found := strings.Cut(system.Value, " seconds "); found {
		clock.Offset, _ = time.ParseDuration(seconds + "s")
		if clock.OffsetSource = system.Source; strings.HasPrefix(direction, "slow") {
			clock.Offset = -clock.Offset
		}
	}
	return clock, !clock.Source.IsZero()
}

func (h *Host) timeServers() (servers []TimeServer) {
	for line, words := range rowsOf(h.Output("chronyc -n sources", "chronyc sources*")) {
		if len(words) > 5 && len(words[0]) == 2 && strings.Contains("^=#", words[0][:1]) {
			servers = append(servers, TimeServer{words[1], words[4] != "0", words[0][1] == '*', line.Source()})
		}
	}
	for line, words := range rowsOf(h.Output("ntpq -pn", "ntpq -p")) {
		if len(words) == 10 && words[0] != "remote" && words[1] != ".POOL." {
			servers = append(servers, TimeServer{strings.TrimLeft(words[0], "*+-#"), words[6] != "0", words[0][0] == '*', line.Source()})
		}
	}
	return servers
}
