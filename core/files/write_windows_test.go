package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func TestWriteWaitsForAFileInUse(t *testing.T) {
	path := scratchFile(t, "kept.txt", "old")
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	err = WriteWhole(path, writeThen("new", nil))
	text, _ := ReadText(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if text != "old" || len(entries) != 1 || !strings.Contains(fmt.Sprint(err), "another program has it open") {
		t.Errorf("it holds %q among %v after %v", text, entries, err)
	}

	time.AfterFunc(20*time.Millisecond, func() { _ = reader.Close() })
	err = WriteWhole(path, writeThen("new", nil))
	if text, _ := ReadText(path); text != "new" {
		t.Errorf("it holds %q after %v", text, err)
	}
}

func TestCapitalsDoNotMakeAnotherTarget(t *testing.T) {
	path := scratchFile(t, "Kept.txt", "old")
	lower, _ := Target(strings.ToLower(path))
	if upper, _ := Target(strings.ToUpper(path)); lower != upper || filepath.Base(lower) != "Kept.txt" {
		t.Errorf("got %s and %s", lower, upper)
	}
}

func TestWriteKeepsTheAccessList(t *testing.T) {
	path := scratchFile(t, "private.txt", "old")
	accessList := func() string {
		found, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		if err != nil {
			t.Fatal(err)
		}
		return found.String()
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		t.Fatal(err)
	}
	onlyMine, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		t.Fatal(err)
	}
	list, _, _ := onlyMine.DACL()
	inherited := accessList()
	err = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
	private := accessList()
	if err != nil {
		t.Fatal(err)
	} else if private == inherited {
		t.Skip("this file system keeps no access lists")
	}
	if err := WriteWhole(path, writeThen("new", nil)); err != nil || accessList() != private {
		t.Errorf("%s became %s (%v)", private, accessList(), err)
	}
}
