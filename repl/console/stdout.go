package console

import (
	"os"
	"sync/atomic"
)

// Stdout is the process's standard output. It remembers a write that failed, so that the exit status can tell.
var Stdout checkedStdout

type checkedStdout struct{ failure atomic.Pointer[error] }

func (s *checkedStdout) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
	return n, err
}

// Failure is the error of the first write that failed, or nil.
func (s *checkedStdout) Failure() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}
