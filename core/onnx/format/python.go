package format

import (
	"slices"
	"strconv"
	"strings"

	"frepl/internal/fault"
)

// lineOfTraceback finds the innermost line outside PyTorch itself, in frames such as
// `File "model.py", line 12, in forward`, of which the innermost is last.
func lineOfTraceback(trace string) fault.Source {
	var frames []fault.Source
	for line := range strings.Lines(trace) {
		if rest, found := strings.CutPrefix(strings.TrimSpace(line), `File "`); found {
			file, rest, _ := strings.Cut(rest, `", line `)
			number, _, _ := strings.Cut(rest, ",")
			frames = appendFrame(frames, file, number)
		}
	}
	slices.Reverse(frames)
	return usersFrame(frames)
}

// lineOfDocString does the same for frames such as "model.py(12): forward", of which the innermost is first.
func lineOfDocString(doc string) fault.Source {
	var frames []fault.Source
	for line := range strings.Lines(doc) {
		if file, rest, found := strings.Cut(line, ".py("); found {
			number, _, _ := strings.Cut(rest, ")")
			frames = appendFrame(frames, file+".py", number)
		}
	}
	return usersFrame(frames)
}

func appendFrame(frames []fault.Source, file, number string) []fault.Source {
	line, err := strconv.Atoi(number)
	if err != nil || line < 1 {
		return frames
	}
	return append(frames, fault.Source{File: strings.ReplaceAll(file, `\`, "/"), Line: line})
}

// usersFrame is the first frame that is not PyTorch's own, or else the first. It keeps only the file's name,
// because the folders are those of another machine.
func usersFrame(frames []fault.Source) fault.Source {
	if len(frames) == 0 {
		return fault.Source{}
	}
	outside := slices.IndexFunc(frames, func(at fault.Source) bool { return !strings.Contains(at.File, "/torch/") })
	frame := frames[max(outside, 0)]
	frame.File = strings.Clone(frame.File[strings.LastIndexByte(frame.File, '/')+1:])
	return frame
}
