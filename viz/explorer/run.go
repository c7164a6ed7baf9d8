package explorer

import (
	"context"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"frepl/internal/ending"
	"frepl/ipu/profile"
	"frepl/viz"
)

// Run shows the explorer on the terminal until the user leaves or ctx ends, and then puts the screen back.
func Run(ctx context.Context, data *profile.Exploration, screen viz.Screen, in io.Reader, out io.Writer) error {
	m := &model{explorer: New(data, screen)}
	program := tea.NewProgram(m,
		tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithWindowSize(screen.Width, screen.Height),
		tea.WithColorProfile(colorprofile.ANSI256), // without colour, the frames have no codes to pass on
		tea.WithoutSignalHandler(),                 // package ending has the signals
		tea.WithoutCatchPanics(),                   // it would print a stack trace
	)
	defer ending.Defer(program.Kill)()
	defer program.Kill() // a panic goes on to the caller, who reports it on the restored screen
	defer onResume(program)()
	if _, err := program.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}

// model passes bubbletea's messages on to the explorer.
type model struct {
	explorer *Explorer
	ticking  bool
	frame    string
}

type tick struct{}

const tickEvery = 100 * time.Millisecond

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	e := m.explorer
	switch message := message.(type) {
	case tea.KeyPressMsg:
		if message.String() == "ctrl+z" {
			return m, suspend()
		}
		e.Press(message.String())
	case tea.PasteMsg:
		e.Paste(message.Content)
	case tea.WindowSizeMsg:
		e.Resize(message.Width, message.Height)
	case tea.MouseClickMsg:
		e.Click(message.X, message.Y)
	case tea.MouseMotionMsg:
		e.Drag(message.X, message.Y)
	case tea.MouseWheelMsg:
		e.Scroll(message.X, message.Y, message.Button == tea.MouseWheelUp)
	case tick:
		m.ticking = false
		e.Tick()
	default:
		return m, nil
	}
	m.frame = ""
	switch {
	case e.done:
		return m, tea.Quit
	case e.playing && !m.ticking:
		m.ticking = true
		return m, tea.Tick(tickEvery, func(time.Time) tea.Msg { return tick{} })
	}
	return m, nil
}

func (m *model) View() tea.View {
	if m.frame == "" {
		m.frame = m.explorer.Frame()
	}
	view := tea.NewView(m.frame)
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}
