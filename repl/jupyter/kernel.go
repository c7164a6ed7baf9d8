// Package jupyter serves a repl.Session as a Jupyter kernel, by version 5.3 of the messaging protocol.
//
// One goroutine answers the shell channel, and it alone touches the session. Another answers the
// control channel, so that a running cell can be interrupted. No message is acted on before wire has
// checked its signature.
//
// Start at Kernel.Serve. Install tells Jupyter about the kernel.
package jupyter

import (
	"context"
	"errors"
	"io"
	"log"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"

	"frepl/internal/fault"
	"frepl/repl"
)

// Kernel is a session behind Jupyter's five sockets.
type Kernel struct {
	session *repl.Session
	version string
	log     *log.Logger

	wire    *wire
	iopub   zmq4.Socket
	running atomic.Pointer[context.CancelFunc] // interrupts the latest cell
	stop    context.CancelFunc
}

// New makes a kernel that reports dropped messages to diagnostics, which Jupyter keeps in its own log.
func New(session *repl.Session, version string, diagnostics io.Writer) *Kernel {
	return &Kernel{session: session, version: version, log: log.New(diagnostics, "frepl kernel: ", 0)}
}

// Interrupt stops the running cell, as Ctrl-C does at the prompt. Any goroutine may call it.
func (k *Kernel) Interrupt() {
	if cancel := k.running.Load(); cancel != nil {
		(*cancel)()
	}
}

// Serve answers clients until one asks for a shutdown or ctx ends. It does not wait for a cell that ignores that.
func (k *Kernel) Serve(ctx context.Context, c Connection) error {
	open, closeSockets := context.WithCancel(context.WithoutCancel(ctx))
	defer closeSockets()
	ctx, k.stop = context.WithCancel(ctx)
	defer k.stop()

	logged := zmq4.WithLogger(k.log)
	router := func() zmq4.Socket { return zmq4.NewRouter(open, logged) }
	shell, control, heartbeat := router(), router(), router()
	k.wire, k.iopub = newWire(c.Key), zmq4.NewPub(open, logged)
	// Cells never ask for input, but clients connect to stdin all the same.
	for _, channel := range []struct {
		socket zmq4.Socket
		port   int
	}{{k.iopub, c.IOPub}, {shell, c.Shell}, {control, c.Control}, {router(), c.Stdin}, {heartbeat, c.Heartbeat}} {
		defer func() { _ = channel.socket.Close() }()
		if err := channel.socket.Listen(c.endpoint(channel.port)); err != nil {
			return fault.New("cannot listen on %s: %v", c.endpoint(channel.port), errors.Unwrap(err))
		}
	}

	go echo(ctx, heartbeat)
	go k.serveShell(ctx, shell)
	go func() {
		for r := range k.requests(ctx, control) {
			k.answer(control, r, k.general)
		}
	}()
	<-ctx.Done()
	const linger = 50 * time.Millisecond // zmq4 drops what is still queued when a socket closes
	time.Sleep(linger)
	return nil
}

func echo(ctx context.Context, socket zmq4.Socket) {
	for ctx.Err() == nil {
		if ping, err := socket.Recv(); err == nil {
			_ = socket.SendMulti(ping) // the client may have gone
		}
	}
}

// requests delivers a socket's genuine messages, until ctx ends.
func (k *Kernel) requests(ctx context.Context, socket zmq4.Socket) <-chan request {
	checked := make(chan request)
	go func() {
		defer close(checked)
		for ctx.Err() == nil {
			message, err := socket.Recv()
			if err != nil {
				continue
			}
			r, err := k.wire.decode(message.Frames)
			if err != nil {
				k.log.Printf("dropped a message: %v", err)
				continue
			}
			select {
			case checked <- r:
			case <-ctx.Done():
			}
		}
	}()
	return checked
}

// answer brackets a reply with busy and idle. A handler returns nil for a message that has no reply.
func (k *Kernel) answer(socket zmq4.Socket, r request, handle func(request) object) {
	k.publish(r, "status", object{"execution_state": "busy"})
	if reply := handle(r); reply != nil {
		k.send(socket, r.route, r, strings.TrimSuffix(r.kind, "_request")+"_reply", reply)
	}
	k.publish(r, "status", object{"execution_state": "idle"})
	if r.kind == "shutdown_request" {
		k.stop()
	}
}

func (k *Kernel) publish(parent request, kind string, body object) {
	k.send(k.iopub, [][]byte{[]byte(kind)}, parent, kind, body)
}

func (k *Kernel) send(socket zmq4.Socket, route [][]byte, parent request, kind string, body object) {
	frames, err := k.wire.encode(route, parent, kind, body)
	if err == nil {
		err = socket.SendMulti(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		k.log.Printf("could not send %s: %v", kind, err)
	}
}

// general answers the requests that need no session, and so may come on either channel.
func (k *Kernel) general(r request) object {
	switch r.kind {
	case "kernel_info_request":
		return object{
			"status": "ok", "protocol_version": protocolVersion, "help_links": []object{},
			"implementation": "frepl", "implementation_version": k.version,
			"banner": "frepl: JavaScript on a simulated Graphcore IPU. :help lists the commands.",
			"language_info": object{
				"name": "javascript", "version": "", "mimetype": "text/javascript", "file_extension": ".js",
			},
		}
	case "interrupt_request":
		k.Interrupt()
		return object{"status": "ok"}
	case "shutdown_request":
		return object{"status": "ok", "restart": r.content.Restart}
	case "comm_info_request":
		return object{"status": "ok", "comms": object{}}
	case "history_request":
		return object{"status": "ok", "history": []object{}}
	}
	if strings.HasSuffix(r.kind, "_request") {
		return object{"status": "error", "ename": "Error", "evalue": "frepl does not answer " + r.kind, "traceback": []string{}}
	}
	return nil
}
