package host

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/text"
)

var diskErrors = &check.Analyzer{
	ID:    "host-disk-errors",
	Area:  check.Host,
	Title: "Disk or filesystem errors",
	Doc: `The kernel reports failed reads or writes, a damaged filesystem, or one that it has shut down or made read-only.
Errors of loop, floppy and optical devices are left out.`,
	Needs:      []check.Need{needsKernelLog},
	Signatures: []*bundle.Signature{ioError, filesystemError, filesystemStopped},
	Run:        findDiskErrors,
}

const diskName = `(?:sd[a-z]+|vd[a-z]+|xvd[a-z]+|dasd[a-z]+|nvme\d+(?:c\d+)?n\d+|dm-\d+|md\d+|rbd\d+|mmcblk\d+)`

var (
	ioError = &bundle.Signature{
		Name: "disk I/O error", In: kernelLogs,
		Literals: []string{"I/O error", "medium error", "Medium Error", "critical target error", "timeout, aborting", "timeout, reset controller"},
		Pattern:  fromKernel + `.*(?:\b` + diskName + `|nvme\d)`,
	}
	filesystemError   = kernelSignature("filesystem error", "EXT4-fs error", "BTRFS error", "Metadata corruption detected", "Metadata CRC error", "Corruption of in-memory data", "Unmount and run xfs_repair")
	filesystemStopped = kernelSignature("filesystem shut down", "Remounting filesystem read-only", "Shutting down filesystem", "Filesystem has been shut down", "forced readonly")

	diskInLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b` + diskName + `p?\d*|nvme\d+`) })
)

func findDiskErrors(p *check.Pass) {
	stops := map[bundle.Ref]check.Spell{}
	for _, machine := range check.TallyByMachine(p.Case, filesystemStopped) {
		stops[machine.Machine], _ = machine.Worst(p.Case, kernelPause, nil)
	}
	for _, machine := range check.TallyByMachine(p.Case, ioError, filesystemError, filesystemStopped) {
		spell, _ := machine.Worst(p.Case, kernelPause, nil)
		first, name := spell.First.Line(), machine.Machine.Name
		disk := "a disk"
		if device := diskInLine().FindString(first.Message()); device != "" {
			disk = "disk " + device
		}
		f := check.Finding{
			Subject: name, Severity: spell.Severity(p.Case), Confidence: check.Confirmed,
			Summary: fmt.Sprintf("The kernel of %s reports errors on %s", name, disk),
			Cause: fmt.Sprintf("It logged %s %s, starting with %s. The device, the path to it or the filesystem on it is failing.",
				text.Count(spell.Count, "storage error"), spell.When(), check.QuoteLine(first)),
			Fix:     "Have the disk, or the storage and paths behind it, checked for that time, and replace what is failing. Then check the filesystem while it is unmounted, with xfs_repair or fsck.",
			Objects: []bundle.Ref{machine.Machine}, Evidence: spell.Evidence(), Until: spell.Until(),
		}
		// An rbd device is some pod's volume, and does not slow the node's own disk.
		if !strings.Contains(disk, "rbd") && f.Severity != check.Info {
			f.Shows = []check.Fact{check.SlowDisk.Of(machine.Machine)}
			f.Explains = []check.Fact{check.SlowDisk.Of(machine.Machine)}
		}
		if stop, ok := stops[machine.Machine]; ok && !stop.Last.Time.Before(spell.First.Time) {
			addStop(&f, stop, machine.Machine)
		}
		if f.Severity != check.Critical {
			f.Cause += spell.Outcome(p.Case)
		}
		p.Report(f)
	}
}

// addStop tells of a filesystem that the kernel took out of service. It stays so until it is mounted again.
func addStop(f *check.Finding, stop check.Spell, machine bundle.Ref) {
	f.Summary += ", and stopped a filesystem"
	f.Cause += " The kernel then stopped writes to a filesystem: " + check.QuoteLine(stop.Last.Line()) + "."
	f.Evidence = append([]bundle.Source{stop.Last.Source()}, f.Evidence...)
	if !stop.Over() {
		f.Severity = check.Critical
	}
	h := stop.Last.Log.File.Bundle.Host()
	if h == nil {
		return
	}
	if fs := holder(h.Filesystems(), "/var/lib/kubelet"); fs.ReadOnly && !fullByNature(fs) {
		f.Severity, f.Until = check.Critical, time.Time{}
		f.Cause += " " + mountPoint(fs) + " is still mounted read-only."
		f.Evidence = append(f.Evidence, fs.MountSource)
		f.Explains = append(f.Explains, check.Down.Of(machine), check.Down.Of(runtimeOf(machine)))
	}
}
