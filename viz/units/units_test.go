package units

import "testing"

func TestUnitsAtTheirEdges(t *testing.T) {
	for _, c := range [][2]string{
		{Bytes(16), "16 B"}, {Bytes(1023), "1023 B"}, {Bytes(1536), "1.50 KiB"}, {Brief(99_999), "99,999"},
		{Brief(999_999), "1M"},
		{Percent(1, 1e6), "<0.1%"}, {Percent(999, 1000), ">99%"}, {Percent(1001, 1000), ">100%"},
		{Duration(1330, 1.33e9), "1 µs"},
		{Duration(2129, 1e9), "2.13 µs"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
