package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// writeConnectionFile names five ports on loopback that were free a moment ago.
func writeConnectionFile(t *testing.T, path string) {
	text := `{"ip": "127.0.0.1", "key": "secret"`
	for _, channel := range []string{"shell", "control", "iopub", "stdin", "hb"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		text += fmt.Sprintf(`, "%s_port": %d`, channel, listener.Addr().(*net.TCPAddr).Port)
	}
	if err := os.WriteFile(path, []byte(text+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAKernelEndsWithTheProcessWhoseHandleItGot(t *testing.T) {
	dir := t.TempDir()
	jupyter := frepl(t, dir) // it waits for cells
	cells, _ := jupyter.StdinPipe()
	if err := jupyter.Start(); err != nil {
		t.Fatal(err)
	}
	const access = windows.SYNCHRONIZE | windows.PROCESS_QUERY_LIMITED_INFORMATION
	handle, err := windows.OpenProcess(access, true, uint32(jupyter.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = windows.CloseHandle(handle) }()

	writeConnectionFile(t, filepath.Join(dir, "connection.json"))
	kernel := frepl(t, dir, "--tiles=4", "kernel", "run", "connection.json")
	kernel.Env = append(kernel.Env, fmt.Sprint("JPY_PARENT_PID=", handle))
	kernel.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(handle)}}
	if err := kernel.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- kernel.Wait() }()
	select {
	case err := <-ended:
		t.Fatalf("the kernel ended before Jupyter: %v", err)
	case <-time.After(3 * time.Second):
	}
	_ = cells.Close()
	_ = jupyter.Wait() // only its end matters
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("the kernel outlives Jupyter")
	}
}
