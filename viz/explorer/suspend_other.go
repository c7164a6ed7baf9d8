//go:build !unix

package explorer

import tea "charm.land/bubbletea/v2"

// Windows does not stop and resume a process.

func suspend() tea.Cmd { return nil }

func onResume(*tea.Program) (cancel func()) { return func() {} }
