package jupyter

import (
	"io"
	"strings"
	"sync"
	"time"

	"frepl/viz/text"
)

const (
	// A message for each console.log would trip Jupyter's limit on the rate of messages.
	batchDelay = 50 * time.Millisecond
	// An endless loop that prints must not fill the kernel's queue and the browser's memory.
	maxShown    = 32 << 20
	overflowing = "\n… this cell has shown 32 MiB; it goes on, but the rest is left out\n"
)

// outputs publishes what one cell shows, in order.
type outputs struct {
	publish func(kind string, body object)

	mu      sync.Mutex
	name    string // of the stream that pending belongs to
	pending strings.Builder
	shown   int
}

type writer func(written string)

func (w writer) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

func (o *outputs) stream(name string) io.Writer {
	return writer(func(written string) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if !o.admit(len(written)) {
			return
		}
		if name != o.name {
			o.sendPending()
		}
		if o.name = name; o.pending.Len() == 0 {
			time.AfterFunc(batchDelay, o.flush)
		}
		o.pending.WriteString(written)
	})
}

// display is a text.PageWriter that publishes each page as a message of its own.
type display struct {
	*outputs
	kind string
	body func() object // the message's other fields
}

func (d display) Write(p []byte) (int, error) {
	d.WritePage(text.Verbatim(strings.TrimSuffix(string(p), "\n")))
	return len(p), nil
}

func (d display) WritePage(page text.Page) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.admit(len(page.String())) {
		d.sendPending()
		body := d.body()
		body["data"], body["metadata"] = bundle(page), object{}
		d.publish(d.kind, body)
	}
}

// bundle is a page in the forms that front ends choose from.
func bundle(page text.Page) object {
	return object{"text/plain": strings.TrimSuffix(page.String(), "\n"), "text/html": page.HTML()}
}

func (o *outputs) admit(size int) bool {
	before := o.shown
	if o.shown += size; before <= maxShown && o.shown > maxShown {
		o.sendPending()
		o.publish("stream", object{"name": "stderr", "text": overflowing})
	}
	return o.shown <= maxShown
}

func (o *outputs) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sendPending()
}

func (o *outputs) sendPending() {
	if o.pending.Len() > 0 {
		o.publish("stream", object{"name": o.name, "text": o.pending.String()})
		o.pending.Reset()
	}
}
