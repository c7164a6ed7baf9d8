package teaching

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"frepl/internal/ending"
	"frepl/repl"
	"frepl/repl/course"
)

// Worker judges each answer in a process of its own. Some of JavaScript's built-ins cannot be interrupted, and memory
// is limited for a whole process, so only that lets one answer fail alone.
type Worker struct {
	// Command starts a process that calls Serve.
	Command []string
	// Timeout is for one answer. The process is then killed.
	Timeout time.Duration
}

// Judge gives a verdict, whatever becomes of the process.
func (w Worker) Judge(ctx context.Context, trial repl.Trial) (verdict course.Verdict) {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	job, err := json.Marshal(trial)
	if err != nil {
		return course.Verdict{Wrong: err.Error()}
	}
	var reply bytes.Buffer
	process := exec.CommandContext(ctx, w.Command[0], w.Command[1:]...)
	process.Stdin, process.Stdout = bytes.NewReader(job), &reply
	err = process.Start()
	if err == nil {
		defer ending.Defer(func() { _ = process.Process.Kill() })() // it may have ended
		err = process.Wait()
	}
	switch {
	case err == nil && json.Unmarshal(reply.Bytes(), &verdict) == nil:
		return verdict
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return course.Verdict{Wrong: fmt.Sprintf("it took longer than %v", w.Timeout)}
	}
	return course.Verdict{Wrong: fmt.Sprintf("the process that ran it failed: %v", err)}
}

// Serve is the other side of Worker.Judge. limits are flags for the host, such as --max-memory.
func Serve(in io.Reader, out io.Writer, limits []string) error {
	var trial repl.Trial
	if err := json.NewDecoder(in).Decode(&trial); err != nil {
		return err
	}
	giveUp := func(reason error) {
		// without it, the answer fails all the same
		_ = json.NewEncoder(out).Encode(course.Verdict{Wrong: reason.Error()})
		ending.Exit(0)
	}
	session, err := repl.New(repl.Options{Flags: limits, Stuck: giveUp})
	if err != nil {
		return err
	}
	verdict, err := session.Judge(context.Background(), trial)
	if err != nil {
		verdict.Wrong = "the judge could not finish: " + repl.Headline(err)
	}
	return json.NewEncoder(out).Encode(verdict)
}
