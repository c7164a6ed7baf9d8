package format

import (
	"slices"
	"strconv"
	"strings"

	"frepl/internal/fault"
)

// Trace is the lines of Python that were running when a node was made, the outermost first.
type Trace []fault.Source

// readTraceback reads frames such as `File "model.py", line 12, in forward`, of which the innermost is last.
func readTraceback(trace string) Trace {
	var frames []fault.Source
	for line := range strings.Lines(trace) {
		if rest, found := strings.CutPrefix(strings.TrimSpace(line), `File "`); found {
			file, rest, _ := strings.Cut(rest, `", line `)
			number, _, _ := strings.Cut(rest, ",")
			frames = appendFrame(frames, file, number)
		}
	}
	return usersFrames(frames)
}

// readDocString reads frames such as "model.py(12): forward", of which the innermost is first.
func readDocString(doc string) Trace {
	var frames []fault.Source
	for line := range strings.Lines(doc) {
		if file, rest, found := strings.Cut(line, ".py("); found {
			number, _, _ := strings.Cut(rest, ")")
			frames = appendFrame(frames, file+".py", number)
		}
	}
	slices.Reverse(frames)
	return usersFrames(frames)
}

func appendFrame(frames []fault.Source, file, number string) []fault.Source {
	line, err := strconv.Atoi(number)
	if err != nil || line < 1 {
		return frames
	}
	return append(frames, fault.Source{File: strings.ReplaceAll(file, `\`, "/"), Line: line})
}

// usersFrames leaves out PyTorch's own frames, unless there are no others. It keeps only each file's name, because the
// folders are those of another machine.
func usersFrames(frames []fault.Source) Trace {
	var trace Trace
	for i, frame := range frames {
		if !inPyTorch(frame.File) || trace == nil && i == len(frames)-1 {
			frame.File = strings.Clone(frame.File[strings.LastIndexByte(frame.File, '/')+1:])
			trace = append(trace, frame)
		}
	}
	return trace
}

// inPyTorch is not misled by an environment or a project whose folder is named torch.
func inPyTorch(file string) bool {
	return strings.Contains(file, "-packages/torch/") || strings.Contains(file, "/torch/nn/")
}

// Line is the innermost line, or the zero Source if there is none.
func (t Trace) Line() fault.Source {
	if len(t) == 0 {
		return fault.Source{}
	}
	return t[len(t)-1]
}

// Common is the outer lines that two traces share.
func (t Trace) Common(other Trace) Trace {
	shared := 0
	for shared < min(len(t), len(other)) && t[shared] == other[shared] {
		shared++
	}
	return t[:shared]
}
