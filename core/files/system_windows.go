package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// hasOtherNames reports whether a file has hard links.
func hasOtherNames(path string, _ fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// copyPermissions gives a new file the access list of the one that it will replace. It would have its folder's.
func copyPermissions(to *os.File, oldPath string, _ fs.FileInfo) error {
	old, err := windows.GetNamedSecurityInfo(oldPath, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || old == nil {
		return err
	}
	list, _, listErr := old.DACL()
	control, _, controlErr := old.Control()
	if err := errors.Join(listErr, controlErr); err != nil {
		return err
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(to.Name(), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|inheritance,
		nil, nil, list, nil)
}

// isInUse reports whether a rename failed because another program has one of the two files open.
func isInUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// AsSpelled gives one spelling to all that name a file: with the capitals that it has on the disk, and no short names.
func AsSpelled(path string) string {
	if spelled, err := filepath.EvalSymlinks(path); err == nil {
		return spelled
	}
	return path
}
