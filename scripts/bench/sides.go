package main

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"frepl/core"
	"frepl/jsbind"
)

var (
	//go:embed workloads.js
	workloadsInJS string
	//go:embed *.py
	pythonFiles embed.FS
)

// ours runs JavaScript on the default target, as a script does.
type ours struct{ js *jsbind.Runtime }

func startOurs(r row, folder string, threads int) (ours, error) {
	engine, err := core.New(core.Config{Threads: threads})
	if err != nil {
		return ours{}, err
	}
	prepare := fmt.Sprintf("prepare(%q, %q)", r.Workload, folder)
	if r.Model != "" {
		prepare = fmt.Sprintf("prepareModel(%q, %t, %q)", r.modelFile(), r.Trains, folder)
	}
	o := ours{js: jsbind.New(jsbind.Options{Engine: engine})}
	return o, o.run(workloadsInJS + "\nconst runOnce = " + prepare)
}

func (o ours) run(code string) error {
	_, err := o.js.Run(jsbind.Cell{Name: "workloads.js", Text: code, FirstLine: 1})
	if failure, ok := errors.AsType[*jsbind.Error](err); ok {
		return errors.New(failure.Report(false))
	}
	return err
}

// seconds is the mean time of a run. With warms, one more comes first.
func (o ours) seconds(runs int, warms bool) (float64, error) {
	if warms {
		if err := o.run("runOnce()"); err != nil {
			return 0, err
		}
	}
	start := clock()
	err := o.run(fmt.Sprintf("for (let i = 0; i < %d; i++) runOnce()", runs))
	return (clock() - start).Seconds() / float64(runs), err
}

// peers is the Python process that runs PyTorch and onnxruntime.
type peers struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPeers(python, folder string) (*peers, error) {
	if err := os.CopyFS(folder, pythonFiles); err != nil {
		return nil, err
	}
	p := &peers{process: exec.Command(python, filepath.Join(folder, "peer.py"))}
	p.process.Stderr = os.Stderr
	answers, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if p.requests, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(bufio.NewReader(answers))
	return p, p.process.Start()
}

type arguments = map[string]any

// ask calls a method of peer.py's Peer.
func ask[Answer any](p *peers, method string, with arguments) (answer Answer, err error) {
	if err = json.NewEncoder(p.requests).Encode(arguments{"do": method, "with": with}); err == nil {
		err = p.answers.Decode(&answer)
	}
	if err != nil {
		err = fmt.Errorf("%s stopped (%w): docs/performance.md lists what it needs; choose another with -python",
			p.process.Path, err)
	}
	return answer, err
}

func (p *peers) close() error { return errors.Join(p.requests.Close(), p.process.Wait()) }
