package main

import (
	"strconv"

	"golang.org/x/sys/windows"
)

// jupyterEnded returns a test of whether the Jupyter that started this kernel has ended. On Windows an orphan keeps its
// parent's number, so Jupyter hands down a handle of its process as JPY_PARENT_PID.
func jupyterEnded(parent string) func() bool {
	number, _ := strconv.ParseUint(parent, 10, 32) // 0 is no handle
	handle := windows.Handle(number)
	if _, err := windows.GetProcessId(handle); err != nil { // a program between the two did not pass it on
		return func() bool { return false }
	}
	return func() bool {
		state, _ := windows.WaitForSingleObject(handle, 0) // a failure is a state of its own
		return state == windows.WAIT_OBJECT_0
	}
}
