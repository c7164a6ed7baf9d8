package core

import (
	"frepl/core/onnx"
	"frepl/core/pipeline"
)

// Pipelines describes each fr.pipeline of the graph.
func (e *Engine) Pipelines() []pipeline.Census { return pipeline.Censuses(e.current()) }

// Models lists the calls of fr.onnx.load.
func (e *Engine) Models() []onnx.Source { return onnx.Sources(e.current()) }
