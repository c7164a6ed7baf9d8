package versions

import (
	"os"
	"path/filepath"
	"testing"
)

// Journals on users' disks hold these names, and so do the folders of copies beside them.
func TestAVersionKeepsItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(path, []byte("123456789"), 0o600); err != nil {
		t.Fatal(err)
	}
	const want = "9-cbf43926e3069283" // the size, and the published check values of CRC-32 and CRC-32C
	if got := versionOf(path); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
