package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"github.com/inquest/inquest/bundle/store"
)

const (
	zipEncrypted      = 0x1
	zipSizeComesAfter = 0x8
	longestLink       = 4096
)

func (c *Content) walkZip(v Visitor) error {
	file := c.file
	var spoolErr error
	if file == nil {
		// The directory is at the end, so a zip inside a stream is spooled.
		spool, err := store.TempFile()
		if err != nil {
			return err
		}
		defer spool.Remove()
		_, spoolErr = io.Copy(spool, c.budget.Meter(c.Reader))
		file = spool.File
	}
	defer v.Wait()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var data io.ReaderAt = file
	if c.file != nil {
		data = meteredAt{file, c.budget}
	}
	directory, err := zip.NewReader(data, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		err := c.salvageZip(bufio.NewReaderSize(io.NewSectionReader(data, 0, info.Size()), readBuffer), v)
		return cmp.Or(spoolErr, err, ErrCutOff)
	}
	for _, f := range directory.File {
		if err := c.visitZipped(f, v); err != nil {
			return err
		}
	}
	return spoolErr
}

func (c *Content) visitZipped(f *zip.File, v Visitor) error {
	if err := c.budget.spendMember(); err != nil {
		return err
	}
	m, ok := c.child(f.Name)
	switch {
	case !ok || f.Mode().IsDir() || strings.HasSuffix(f.Name, `\`):
	case f.Flags&zipEncrypted != 0:
		return errEncryptedZip
	case f.Mode()&fs.ModeSymlink != 0:
		if r, err := f.Open(); err == nil {
			target, _ := io.ReadAll(io.LimitReader(r, longestLink)) // an unreadable link dangles
			m.Link = cmp.Or(string(target), ".")
			v.Visit(m)
		}
	default:
		m.Open, m.Damages = f.Open, true
		v.Visit(m)
	}
	return nil
}

type zipLocalHeader struct {
	Version, Flags, Method, Time, Date uint16
	Sum, Packed, Size                  uint32
	NameLength, ExtraLength            uint16
}

// salvageZip reads a zip that lost its directory, by the header before each member.
func (c *Content) salvageZip(r *bufio.Reader, v Visitor) error {
	for skipPast(r, "PK\x03\x04") {
		var header zipLocalHeader
		if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
			return ErrCutOff
		}
		name := make([]byte, int(header.NameLength)+int(header.ExtraLength))
		if _, err := io.ReadFull(r, name); err != nil {
			return ErrCutOff
		}
		name = name[:header.NameLength]
		if err := c.budget.spendMember(); err != nil {
			return err
		}
		var content io.Reader
		switch {
		case header.Flags&zipEncrypted != 0:
			return errEncryptedZip
		case header.Method == zip.Deflate:
			content = flate.NewReader(r)
		case header.Method == zip.Store && (header.Flags&zipSizeComesAfter == 0 || header.Packed > 0):
			content = &exactReader{io.LimitedReader{R: r, N: int64(header.Packed)}}
		default:
			continue
		}
		content = &stickyReader{r: content, explain: c.explain}
		if m, ok := c.child(string(name)); ok && !bytes.HasSuffix(name, []byte("/")) && !bytes.HasSuffix(name, []byte(`\`)) {
			m.Stream = content
			v.Visit(m)
		}
		_, _ = io.Copy(io.Discard, c.budget.Meter(content)) // the next header is searched for either way
	}
	return c.budget.Err()
}

func skipPast(r *bufio.Reader, marker string) bool {
	for {
		if _, err := r.ReadSlice(marker[0]); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return false
		}
		if rest, _ := r.Peek(len(marker) - 1); string(rest) == marker[1:] {
			_, _ = r.Discard(len(rest)) // buffered by Peek
			return true
		}
	}
}

// exactReader fails where fewer bytes come than were promised.
type exactReader struct{ io.LimitedReader }

func (e *exactReader) Read(p []byte) (int, error) {
	n, err := e.LimitedReader.Read(p)
	if errors.Is(err, io.EOF) && e.N > 0 {
		return n, ErrCutOff
	}
	return n, err
}

type meteredAt struct {
	io.ReaderAt
	budget *Budget
}

func (m meteredAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.ReaderAt.ReadAt(p, offset)
	m.budget.packed.Add(int64(n))
	return n, err
}
