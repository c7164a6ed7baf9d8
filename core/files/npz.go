package files

import (
	"archive/zip"
	"errors"
	"io"
	"strings"
	"time"

	"frepl/core/host"
	"frepl/internal/fault"
)

func readNpz(file *io.SectionReader, memory *budget) (Contents, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return Contents{}, fault.New("this is not a whole zip archive, as a .npz file is; it may be truncated")
	}
	contents := Contents{Arrays: []Named{}}
	for _, member := range archive.File {
		if member.FileInfo().IsDir() {
			continue
		}
		name := strings.TrimSuffix(member.Name, ".npy")
		array, err := readMember(member, file.Size(), memory)
		switch {
		case errors.Is(err, errUnsupported):
			contents.Unread = append(contents.Unread, Unread{name, within("array "+quote(name), err)})
		case err != nil:
			return Contents{}, within("array "+quote(name), err)
		default:
			contents.Arrays = append(contents.Arrays, Named{name, array})
		}
	}
	if len(contents.Arrays) == 0 && len(contents.Unread) > 0 {
		return Contents{}, contents.Unread[0].Reason
	}
	return contents, checkNames(contents.Arrays)
}

func readMember(member *zip.File, archiveSize int64, memory *budget) (*host.Array, error) {
	const maxDeflateRatio = 1032
	packed := min(member.CompressedSize64, uint64(archiveSize))
	if member.UncompressedSize64 > packed*maxDeflateRatio {
		return nil, fault.New("the archive claims %d bytes for it, which %d cannot unpack to",
			member.UncompressedSize64, packed)
	}
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	array, err := readNpy(r, int64(member.UncompressedSize64), memory)
	if err != nil {
		return nil, err
	}
	// The checksum is compared only at the member's end.
	if _, err := io.Copy(io.Discard, r); err != nil {
		return nil, fault.New("the data is damaged (%v)", err)
	}
	return array, nil
}

// writeNpz does not compress, like np.savez. A fixed date gives the same bytes for the same arrays.
func writeNpz(w io.Writer, arrays []Named) error {
	archive := zip.NewWriter(w)
	for _, named := range arrays {
		member, err := archive.CreateHeader(&zip.FileHeader{
			Name: named.Name + ".npy", Method: zip.Store, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC),
		})
		if err != nil {
			return err
		}
		if err := writeNpy(member, named.Array); err != nil {
			return err
		}
	}
	return archive.Close()
}
