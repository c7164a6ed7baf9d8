package files

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// Target is the absolute path of the file that path leads to, which need not exist yet.
// isStream says that it is no file of its own, but a device, a pipe, or an open descriptor such as /dev/stdout.
func Target(path string) (target string, isStream bool) {
	for range maxLinks {
		path = inRealFolder(path)
		if isDescriptor(path) {
			return path, true
		}
		link, err := os.Readlink(path)
		if err != nil {
			info, err := os.Stat(path)
			return AsSpelled(path), err == nil && !info.Mode().IsRegular()
		}
		if !filepath.IsAbs(link) {
			link = filepath.Dir(path) + string(filepath.Separator) + link
		}
		path = link
	}
	return path, true // a loop, which opening it reports
}

// inRealFolder resolves the links in all but the last part of path. Links come first, because ".." after a link
// means the parent of its target.
func inRealFolder(path string) string {
	folder, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	if filepath.IsLocal(folder) || strings.HasPrefix(folder, "..") {
		workDir, _ := os.Getwd() // without one, the path stays relative
		if resolved, err := filepath.EvalSymlinks(workDir); err == nil {
			folder = filepath.Join(resolved, folder)
		}
	}
	return filepath.Join(folder, name)
}

func isDescriptor(path string) bool {
	folder := filepath.Dir(path)
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}
