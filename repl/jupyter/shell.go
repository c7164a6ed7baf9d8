package jupyter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-zeromq/zmq4"

	"frepl/repl"
)

func (k *Kernel) serveShell(ctx context.Context, socket zmq4.Socket) {
	requests := k.requests(ctx, socket)
	aborted := func(r request) object {
		if r.kind == "execute_request" {
			return object{"status": "aborted", "execution_count": k.session.NextCell() - 1}
		}
		return k.query(r)
	}
	for r := range requests {
		var behind []request
		k.answer(socket, r, func(r request) object {
			if r.kind != "execute_request" {
				return k.query(r)
			}
			reply := k.execute(ctx, r)
			if reply["status"] == "error" && r.content.StopOnError && !r.content.Silent {
				behind = drain(requests)
			}
			return reply
		})
		for _, r := range behind {
			k.answer(socket, r, aborted)
		}
	}
}

// drain takes the requests that were sent behind a cell that failed, as by "Run All". It runs before
// the failure's reply goes out, so it cannot catch a request that was made in answer to that.
func drain(requests <-chan request) (behind []request) {
	const quiet = 100 * time.Millisecond
	for {
		select {
		case r, open := <-requests:
			if !open {
				return behind
			}
			behind = append(behind, r)
		case <-time.After(quiet):
			return behind
		}
	}
}

// execute numbers a cell as the session does, so that errors, views and :edit agree with Jupyter's margin.
func (k *Kernel) execute(ctx context.Context, r request) object {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.running.Store(&cancel)

	publish := func(kind string, body object) {
		if !r.content.Silent {
			k.publish(r, kind, body)
		}
	}
	number := k.session.NextCell()
	publish("execute_input", object{"code": r.content.Code, "execution_count": number})

	shown := &outputs{publish: publish}
	payload := []object{}
	err := k.session.Execute(ctx, r.content.Code, repl.Output{
		Stdout: shown.stream("stdout"), Stderr: shown.stream("stderr"), ColorErrors: true, InNotebook: true,
		Views:  display{shown, "display_data", func() object { return object{} }},
		Values: display{shown, "execute_result", func() object { return object{"execution_count": k.session.NextCell()} }},
		Suggest: func(input string) {
			payload = append(payload, object{"source": "set_next_input", "text": input, "replace": false})
		},
	})
	if errors.Is(err, repl.ErrQuit) {
		fmt.Fprintln(shown.stream("stderr"), "In a notebook, shut the kernel down from the Kernel menu.")
		payload, err = append(payload, object{"source": "ask_exit", "keepkernel": false}), nil
	}
	shown.flush()
	if err == nil {
		return object{"status": "ok", "execution_count": k.session.NextCell() - 1, "payload": payload, "user_expressions": object{}}
	}

	var report strings.Builder
	repl.Output{Stdout: io.Discard, Stderr: &report, ColorErrors: true}.Report(err)
	headline, _, _ := strings.Cut(err.Error(), "\n")
	failure := object{"ename": "Error", "evalue": headline, "traceback": strings.Split(strings.TrimSuffix(report.String(), "\n"), "\n")}
	publish("error", failure)
	failure["status"], failure["execution_count"] = "error", number
	return failure
}
