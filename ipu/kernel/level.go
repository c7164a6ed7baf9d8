package kernel

//go:generate go run -C gen .

// level is an instruction set. Its methods are the routines that exist in each; they do not check
// bounds. A processor that has AVX-512 has AVX2 too.
type level uint8

const (
	levelGo level = iota
	levelAVX2
	levelAVX512
	levelNEON
)

// host is the best level of this processor. It never changes.
var host = detectLevel()

// Level names the code in use: "avx512", "avx2", "neon" or "go".
func Level() string { return host.String() }

func (l level) String() string { return [...]string{"go", "avx2", "avx512", "neon"}[l] }

// lanes is the number of floats in a vector. Plain Go cuts its work up as AVX2 does.
func (l level) lanes() int {
	switch l {
	case levelAVX512:
		return 16
	case levelNEON:
		return 4
	default:
		return 8
	}
}
