package fit

import (
	"fmt"
	"math/bits"
	"strings"

	"frepl/repl/modelfile"
)

// popTorch is Python that asks PopTorch 3 for a plan. namesModules says that its blocks are PyTorch's modules.
func popTorch(p *Plan, trains, halfPartials, namesModules bool) string {
	var code strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&code, format+"\n", args...) }
	say("opts = poptorch.Options()")
	say("opts.replicationFactor(%d)", p.Replicas)
	if trains {
		say("opts.Training.gradientAccumulation(%d)", p.MicroBatches)
	} else {
		say("opts.deviceIterations(%d)", p.MicroBatches)
	}
	if phases := phasesOf(len(p.Stages), trains); p.MicroBatches < phases {
		say("# PopTorch needs that to be at least %d, to fill this pipeline.", phases)
	}
	if p.Proportions != nil {
		var shares []string
		for ipu, proportion := range p.Proportions {
			shares = append(shares, fmt.Sprintf(`"IPU%d": %v`, ipu, proportion))
		}
		say("opts.setAvailableMemoryProportion({%s})", strings.Join(shares, ", "))
	}
	if halfPartials {
		say("opts.Precision.setPartialsType(torch.float16)")
	}
	if p.State != "" {
		say("opts.TensorLocations.setOptimizerLocation(poptorch.TensorLocationSettings()")
		say("    .useOnChipStorage(%s).useReplicatedTensorSharding(%s))", python(p.State == "chip"), python(p.Sharded))
	}
	if trains {
		number, name := recomputation(p)
		say(`opts._Popart.set("autoRecomputation", %d)  # RecomputationType.%s`, number, name)
	}
	if p.Recompute {
		say("# Pass each layer's output through poptorch.recomputationCheckpoint.")
	}
	if p.OverlapIO {
		say("opts.TensorLocations.numIOTiles(%d)", ioTiles)
		say("# Use poptorch.set_overlap_for_input and set_overlap_for_output in forward.")
	}
	if bits.OnesCount(uint(p.ipusUsed())) > 1 {
		say("opts.autoRoundNumIPUs(True)  # a replica takes a power of two of IPUs")
	}
	if len(p.Stages) > 1 {
		say("opts.setExecutionStrategy(poptorch.PipelinedExecution(poptorch.AutoStage.AutoIncrement))")
		for _, stage := range p.Stages {
			if first := stage.Blocks[0]; namesModules {
				say("poptorch.BeginBlock(model.get_submodule(%s), ipu_id=%d)", modelfile.Quote(submodule(first)), stage.IPU)
			} else {
				say("# Begin %s with poptorch.Block(ipu_id=%d).", first, stage.IPU)
			}
		}
	}
	if p.MicroBatch > 0 {
		say("loader = poptorch.DataLoader(opts, dataset, batch_size=%d)", p.MicroBatch)
	}
	return code.String()
}

func phasesOf(stages int, trains bool) int {
	if trains {
		return 2*stages - 1
	}
	return stages
}

// recomputation is a value of PopART's RecomputationType.
func recomputation(p *Plan) (number int, name string) {
	switch {
	case !p.Recompute:
		return 0, "NoRecompute"
	case len(p.Stages) == 1:
		return 1, "Standard"
	}
	return 3, "Pipeline"
}

func python(truth bool) string {
	if truth {
		return "True"
	}
	return "False"
}

// submodule is PyTorch's name for a module. An exporter repeats a list's name in its items: "layer1/layer1.0".
func submodule(path string) string {
	names := strings.Split(path, "/")
	for i := len(names) - 1; i > 0; i-- {
		names[i] = strings.TrimPrefix(names[i], names[i-1]+".")
	}
	return strings.Join(names, ".")
}
