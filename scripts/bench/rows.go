package main

// row is one comparison: a workload that both workloads.js and workloads.py define, or a model of models.py.
type row struct {
	Name     string  `json:"name"`
	Workload string  `json:"workload"`
	Model    string  `json:"model"`
	Trains   bool    `json:"trains"`
	Inputs   []input `json:"inputs"`
}

// section is rows that are summed up together.
type section struct {
	name    string
	rows    []row
	hasMean bool
}

var sections = []section{
	{name: "whole models", rows: modelRows, hasMean: true},
	{name: "written in JavaScript", rows: networkRows, hasMean: true},
	{name: "single ops", rows: opRows, hasMean: true},
	{name: "left out of the means", rows: flatteringRows},
}

// input is a random array. Floats are standard normal.
type input struct {
	Shape   []int   `json:"shape"`
	Half    bool    `json:"half"`
	Below   int     `json:"below"`   // if not 0, it holds indices below this
	Density float64 `json:"density"` // if not 0, only this share of it is not zero
}

func floats(shape ...int) input { return input{Shape: shape} }
func halves(shape ...int) input { return input{Shape: shape, Half: true} }

func indices(count, below int) input { return input{Shape: []int{count}, Below: below} }

func compare(name, workload string, inputs ...input) row {
	return row{Name: name, Workload: workload, Inputs: inputs}
}

func images(batch int) []input { return []input{floats(batch, 3, 224, 224)} }

func tokens(count, words int) []input { return []input{{Shape: []int{1, count}, Below: words}} }

func network(batch, in, hidden, out int) []input {
	return []input{
		floats(batch, in), indices(batch, out), floats(in, hidden), floats(hidden), floats(hidden, out), floats(out),
	}
}

func block(tokens, width int) []input {
	return []input{
		floats(tokens, width), floats(tokens, width), floats(width, 3*width), floats(width, width),
		floats(width, 4*width), floats(4*width, width),
		floats(width), floats(width), floats(width), floats(width),
	}
}

// resNet18 is a batch of images, and then each convolution's weights in the order of their use.
func resNet18(batch int) []input {
	inputs, channels := []input{floats(batch, 3, 224, 224), floats(64, 3, 7, 7)}, 64
	for _, width := range []int{64, 64, 128, 128, 256, 256, 512, 512} {
		inputs = append(inputs, floats(width, channels, 3, 3), floats(width, width, 3, 3))
		if width != channels {
			inputs = append(inputs, floats(width, channels, 1, 1))
		}
		channels = width
	}
	return append(inputs, floats(channels, 1000))
}

func sparse(n int, density float64) input { return input{Shape: []int{n, n}, Density: density} }

const fourMillion = 4 << 20

var modelRows = []row{
	{Name: "ResNet-50, batch 1", Model: "resnet50", Inputs: images(1)},
	{Name: "MobileNetV2, batch 1", Model: "mobilenet_v2", Inputs: images(1)},
	{Name: "BERT-base, 128 tokens", Model: "bert", Inputs: tokens(128, 30522)},
	{Name: "GPT-2, 128 tokens", Model: "gpt2", Inputs: tokens(128, 50257)},
	{Name: "training ResNet-18, batch 4", Model: "resnet18", Trains: true, Inputs: images(4)},
	{Name: "training BERT-base, 128 tokens", Model: "bert", Trains: true, Inputs: tokens(128, 30522)},
}

var networkRows = []row{
	compare("training 784-256-10, batch 64", "trainNetwork", network(64, 784, 256, 10)...),
	compare("training a transformer block", "trainBlock", block(128, 256)...),
	compare("ResNet-18 forward, batch 4", "resNet", resNet18(4)...),
	compare("training 100-50-7, batch 13", "trainNetwork", network(13, 100, 50, 7)...),
	compare("training 784-1000-10, batch 500", "trainNetwork", network(500, 784, 1000, 10)...),
	compare("training a block, 200×192", "trainBlock", block(200, 192)...),
}

// flatteringRows are work that PyTorch does so slowly that it would hide the other rows in a mean.
var flatteringRows = []row{
	compare("l1 distance 512×1024×256", "l1distance", floats(512, 256), floats(1024, 256)),
	compare("1000 adds of 64 in a loop", "addInLoop", floats(64), floats(64)),
	compare("1000 adds of 64 in place", "addInPlaceInLoop", floats(64), floats(64)),
}

// opRows have round sizes, and also odd ones, views, broadcasts and other axes, to find cliffs.
var opRows = []row{
	compare("matmul 256³", "matMul", floats(256, 256), floats(256, 256)),
	compare("matmul 1024³", "matMul", floats(1024, 1024), floats(1024, 1024)),
	compare("matmul 2048³", "matMul", floats(2048, 2048), floats(2048, 2048)),
	compare("float16 matmul 1024³", "matMul", halves(1024, 1024), halves(1024, 1024)),
	compare("matmul 1000×1100×900", "matMul", floats(1000, 1100), floats(1100, 900)),
	compare("matmul 333×777×129", "matMul", floats(333, 777), floats(777, 129)),
	compare("matmul 64³", "matMul", floats(64, 64), floats(64, 64)),
	compare("matmul 700³, left transposed", "matMulLeftTransposed", floats(700, 700), floats(700, 700)),
	compare("matmul 700³, right transposed", "matMulRightTransposed", floats(700, 700), floats(700, 700)),
	compare("matmul 32 of 128×64×128", "matMul", floats(32, 128, 64), floats(32, 64, 128)),
	compare("matmul 512 of 16³", "matMul", floats(512, 16, 16), floats(512, 16, 16)),
	compare("matmul 2048×2048×1", "matMul", floats(2048, 2048), floats(2048, 1)),
	compare("matmul 1×2048×2048", "matMul", floats(1, 2048), floats(2048, 2048)),
	compare("matmul 4096×1024×8", "matMul", floats(4096, 1024), floats(1024, 8)),
	compare("matmul 8×1024×4096", "matMul", floats(8, 1024), floats(1024, 4096)),
	compare("matmul 64×16384×64", "matMul", floats(64, 16384), floats(16384, 64)),
	compare("matmul 2048×16×2048", "matMul", floats(2048, 16), floats(16, 2048)),
	compare("matmul 1024³, new factors", "matMulOfNew", floats(1024, 1024), floats(1024, 1024)),
	compare("matmul 1024×1024×1, new factors", "matMulOfNew", floats(1024, 1024), floats(1024, 1)),
	compare("float16 matmul 500×300×700", "matMul", halves(500, 300), halves(300, 700)),
	compare("sparse 4096² at 1%, batch 64", "sparseMatMul", sparse(4096, 0.01), floats(4096, 64)),
	compare("sparse 4096² at 10%, batch 64", "sparseMatMul", sparse(4096, 0.1), floats(4096, 64)),
	compare("conv 3×3, 64 channels of 56²", "conv", floats(4, 64, 56, 56), floats(64, 64, 3, 3)),
	compare("conv 3×3, depthwise, 144 of 56²", "conv", floats(4, 144, 56, 56), floats(144, 1, 3, 3)),
	compare("l2 distance 512×1024×256", "l2distance", floats(512, 256), floats(1024, 256)),
	compare("l2 distance 999×777×33", "l2distance", floats(999, 33), floats(777, 33)),
	compare("add, 4M", "add", floats(fourMillion), floats(fourMillion)),
	compare("add, 100003", "add", floats(100003), floats(100003)),
	compare("add a row to 2000×1001", "add", floats(2000, 1001), floats(1001)),
	compare("add a column to 2000×1001", "add", floats(2000, 1001), floats(2000, 1)),
	compare("add a row to 500000×3", "add", floats(500000, 3), floats(3)),
	compare("add a transposed 1500²", "addTransposed", floats(1500, 1500), floats(1500, 1500)),
	compare("add into a variable, 4M", "addInto", floats(fourMillion), floats(fourMillion), floats(fourMillion)),
	compare("float16 add, 4M", "add", halves(fourMillion), halves(fourMillion)),
	compare("multiply 64×300×129 by 64×1×129", "mul", floats(64, 300, 129), floats(64, 1, 129)),
	compare("multiply 8×64×56×56 by 64×1×1", "mul", floats(8, 64, 56, 56), floats(64, 1, 1)),
	compare("multiply 2000×1 by 1×1001", "mul", floats(2000, 1), floats(1, 1001)),
	compare("exp, 4M", "exp", floats(fourMillion)),
	compare("float16 exp, 4M", "exp", halves(fourMillion)),
	compare("five element-wise ops, 2M", "chain", floats(2<<20), floats(2<<20)),
	compare("gelu, 1M", "gelu", floats(1<<20)),
	compare("a mask as floats, 1M", "mask", floats(1<<20)),
	compare("logSoftmax 1024×1024", "logSoftmax", floats(1024, 1024)),
	compare("logSoftmax 64×32768", "logSoftmax", floats(64, 32768)),
	compare("logSoftmax 3000×517", "logSoftmax", floats(3000, 517)),
	compare("logSoftmax 100000×10", "logSoftmax", floats(100000, 10)),
	compare("logSoftmax 1×1000000", "logSoftmax", floats(1, 1000000)),
	compare("float16 logSoftmax 1024×1024", "logSoftmax", halves(1024, 1024)),
	compare("softmax 8×256×256", "softmax", floats(8, 256, 256)),
	compare("logSoftmax 1000×517, first dim", "logSoftmaxFirst", floats(1000, 517)),
	compare("layerNorm 2048×768", "layerNorm", floats(2048, 768), floats(768), floats(768)),
	compare("layerNorm 3001×333", "layerNorm", floats(3001, 333), floats(333), floats(333)),
	compare("layerNorm 20000×50", "layerNorm", floats(20000, 50), floats(50), floats(50)),
	compare("sum of 4096×1024, first dim", "sumFirst", floats(4096, 1024)),
	compare("sum of 4096×1024, last dim", "sumLast", floats(4096, 1024)),
	compare("sum of 3001×999", "sumAll", floats(3001, 999)),
	compare("sum of 3001×999, first dim", "sumFirst", floats(3001, 999)),
	compare("sum of 3001×999, last dim", "sumLast", floats(3001, 999)),
	compare("sum of 300000×7, first dim", "sumFirst", floats(300000, 7)),
	compare("sum of 300000×7, last dim", "sumLast", floats(300000, 7)),
	compare("sum of 7×300000, first dim", "sumFirst", floats(7, 300000)),
	compare("sum of 64×300×129, middle dim", "sumSecond", floats(64, 300, 129)),
	compare("max of 4096×1024, last dim", "maxLast", floats(4096, 1024)),
	compare("max of 64×300×129, middle dim", "maxSecond", floats(64, 300, 129)),
	compare("argMax of 1024×1000", "argMax", floats(1024, 1000)),
	compare("transposed copy of 2048²", "transposedCopy", floats(2048, 2048)),
	compare("transposed copy of 1001×3003", "transposedCopy", floats(1001, 3003)),
	compare("transposed copy of 500000×3", "transposedCopy", floats(500000, 3)),
	compare("gather 4096 of 50000×256", "gather", floats(50000, 256), indices(4096, 50000)),
	compare("gather 30000 of 100000×17", "gather", floats(100000, 17), indices(30000, 100000)),
}
