package files

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// The format is specified in numpy.lib.format. The header is parsed here because npyio trusts its length,
// needs its keys in one order, and lacks version 3.

const (
	npyMagic     = "\x93NUMPY"
	npyAlignment = 64
	maxNpyHeader = 1 << 16
)

// readNpy reads an array from the size bytes of r.
func readNpy(r io.Reader, size int64, memory *budget) (*host.Array, error) {
	rest := &io.LimitedReader{R: r, N: size}
	header, err := readNpyHeader(rest)
	if err != nil {
		return nil, err
	}
	s, err := parseNpyHeader(header)
	if err != nil {
		return nil, err
	}
	if err := s.checkSize(rest.N); err != nil {
		return nil, err
	}
	return s.read(rest, memory)
}

func readNpyHeader(r *io.LimitedReader) (string, error) {
	truncated := fault.New("the file is truncated: it ends inside its header, after %d bytes", r.N)
	var start [len(npyMagic) + 2]byte
	got, err := io.ReadFull(r, start[:])
	if !strings.HasPrefix(npyMagic, string(start[:min(got, len(npyMagic))])) {
		return "", fault.New("this is not a NumPy array: it starts with %q, not %q", start[:got], npyMagic)
	}
	if err != nil {
		return "", truncated
	}
	major, minor := start[len(npyMagic)], start[len(npyMagic)+1]
	if major < 1 || major > 3 {
		return "", fault.New("the format's version is %d.%d, and only 1 to 3 are known", major, minor)
	}
	var length [4]byte // two bytes in version 1
	if _, err := io.ReadFull(r, length[:2*min(major, 2)]); err != nil {
		return "", truncated
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxNpyHeader {
		return "", fault.New("the header claims to be %d bytes long, and the limit is %d", n, maxNpyHeader)
	}
	header := make([]byte, n)
	if _, err := io.ReadFull(r, header); err != nil {
		return "", truncated
	}
	return string(header), nil
}

// npyEntry matches a key and its value in the header, which is a Python dictionary.
const npyEntry = `['"](descr|fortran_order|shape)['"]\s*:\s*('[^']*'|"[^"]*"|\([^)]*\)|\[.*\]|\w+)`

func parseNpyHeader(header string) (stored, error) {
	damaged := fault.New("the header is damaged: %s", quote(strings.TrimSpace(header)))
	entries := map[string]string{}
	for _, match := range regexp.MustCompile(npyEntry).FindAllStringSubmatch(header, -1) {
		entries[match[1]] = match[2]
	}
	order, shape := entries["fortran_order"], entries["shape"]
	if len(entries) != 3 || order != "True" && order != "False" || shape[0] != '(' {
		return stored{}, damaged
	}
	descr := strings.Trim(entries["descr"], `'"`)
	code := strings.TrimLeft(descr, "<>|=")
	e, known := findElement(func(e element) bool { return e.numpy == code })
	if !known || code == "" {
		return stored{}, unreadableDescr(descr, code)
	}
	s := stored{element: e, shape: []int{}, bigEndian: descr[0] == '>', fortran: order == "True"}
	for text := range strings.FieldsFuncSeq(shape, func(r rune) bool { return strings.ContainsRune("(, )", r) }) {
		size, err := strconv.Atoi(strings.TrimSuffix(text, "L")) // Python 2 wrote 3L
		if err != nil || size < 0 {
			return stored{}, damaged
		}
		s.shape = append(s.shape, size)
	}
	return s, nil
}

func unreadableDescr(descr, code string) error {
	holds := func(what string) *fault.Error {
		return unsupported("the array holds %s (dtype %s)", what, quote(descr))
	}
	switch code[:min(len(code), 1)] {
	case "O":
		return holds("pickled Python objects, which are never loaded").
			WithFix("save numbers, as in np.save(path, a.astype(np.float32)), or several arrays with np.savez")
	case "U", "S":
		return holds("text").WithFix("save codes: np.unique(a, return_inverse=True)[1]")
	case "c":
		return holds("complex numbers").WithFix("save a.real and a.imag")
	case "[":
		return holds("records").WithFix("save each field as an array of its own, with np.savez")
	}
	return holds("a type that tensors do not have").WithFix("save a.astype(np.float32)")
}

func writeNpy(w io.Writer, a *host.Array) error {
	if a.DType.IsFloat8() { // NumPy has none, and float32 holds every value at every scale
		a = &host.Array{Shape: a.Shape, DType: dtype.Float32, Bytes: a.Bytes}
	}
	e, order := elementOf(a.DType), "<"
	if e.size == 1 {
		order = "|"
	}
	shape := strings.Trim(host.FormatShape(a.Shape), "[]")
	if len(a.Shape) == 1 {
		shape += ","
	}
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }", order, e.numpy, shape)
	start := []byte(npyMagic + "\x01\x00")
	const lengthBytes = 2
	header += padding(len(start)+lengthBytes+len(header)+len("\n"), npyAlignment) + "\n"
	start = binary.LittleEndian.AppendUint16(start, uint16(len(header)))
	if _, err := w.Write(append(start, header...)); err != nil {
		return err
	}
	_, err := w.Write(fileBytes(a))
	return err
}
