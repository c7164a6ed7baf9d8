package main

import "strconv"

// row is one comparison: a workload that both workloads.js and workloads.py define, and its inputs.
type row struct {
	Name     string  `json:"name"`
	Workload string  `json:"workload"`
	Inputs   []input `json:"inputs"`
	// goal is the most that our time may be, as a share of PyTorch's. Variants have none.
	goal float64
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

func compare(name string, goal float64, workload string, inputs ...input) row {
	return row{name, workload, inputs, goal}
}

func variant(name, workload string, inputs ...input) row {
	return compare(name, 0, workload, inputs...)
}

func squareProduct(n int, goal float64) row {
	return compare("matmul "+strconv.Itoa(n)+"³", goal, "matMul", floats(n, n), floats(n, n))
}

func network(batch, in, hidden, out int) []input {
	return []input{floats(batch, in), indices(batch, out), floats(in, hidden), floats(hidden), floats(hidden, out), floats(out)}
}

func block(tokens, width int) []input {
	return []input{
		floats(tokens, width), floats(tokens, width), floats(width, 3*width), floats(width, width), floats(width, 4*width), floats(4*width, width),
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

var mainRows = []row{
	squareProduct(256, 1.1),
	squareProduct(1024, 1.0),
	squareProduct(2048, 0.9),
	compare("float16 matmul 1024³", 1.0, "matMul", halves(1024, 1024), halves(1024, 1024)),
	compare("add, 4M", 1.0, "add", floats(fourMillion), floats(fourMillion)),
	compare("exp, 4M", 0.6, "exp", floats(fourMillion)),
	compare("logSoftmax 1024×1024", 0.8, "logSoftmax", floats(1024, 1024)),
	compare("logSoftmax 64×32768", 0.8, "logSoftmax", floats(64, 32768)),
	compare("sum of 4096×1024, first dim", 1.0, "sumFirst", floats(4096, 1024)),
	compare("sum of 4096×1024, last dim", 1.0, "sumLast", floats(4096, 1024)),
	compare("transposed copy of 2048²", 1.0, "transposedCopy", floats(2048, 2048)),
	compare("gather 4096 of 50000×256", 0.8, "gather", floats(50000, 256), indices(4096, 50000)),
	compare("l1 distance 512×1024×256", 1.0, "l1distance", floats(512, 256), floats(1024, 256)),
	compare("l2 distance 512×1024×256", 1.0, "l2distance", floats(512, 256), floats(1024, 256)),
	compare("training 784-256-10, batch 64", 0.8, "trainNetwork", network(64, 784, 256, 10)...),
	compare("training a transformer block", 1.0, "trainBlock", block(128, 256)...),
	compare("ResNet-18 forward, batch 4", 1.25, "resNet", resNet18(4)...),
	compare("sparse 4096² at 1%, batch 64", 0.8, "sparseMatMul", sparse(4096, 0.01), floats(4096, 64)),
	compare("sparse 4096² at 10%, batch 64", 0.8, "sparseMatMul", sparse(4096, 0.1), floats(4096, 64)),
	compare("1000 adds of 64 in a loop", 0.1, "addInLoop", floats(64), floats(64)),
}

// variantRows are the same kinds of work in less convenient shapes, to find cliffs.
var variantRows = []row{
	variant("matmul 1000×1100×900", "matMul", floats(1000, 1100), floats(1100, 900)),
	variant("matmul 333×777×129", "matMul", floats(333, 777), floats(777, 129)),
	variant("matmul 64³", "matMul", floats(64, 64), floats(64, 64)),
	variant("matmul 700³, left transposed", "matMulLeftTransposed", floats(700, 700), floats(700, 700)),
	variant("matmul 700³, right transposed", "matMulRightTransposed", floats(700, 700), floats(700, 700)),
	variant("matmul 32 of 128×64×128", "matMul", floats(32, 128, 64), floats(32, 64, 128)),
	variant("matmul 512 of 16³", "matMul", floats(512, 16, 16), floats(512, 16, 16)),
	variant("matmul 2048×2048×1", "matMul", floats(2048, 2048), floats(2048, 1)),
	variant("matmul 1×2048×2048", "matMul", floats(1, 2048), floats(2048, 2048)),
	variant("matmul 4096×1024×8", "matMul", floats(4096, 1024), floats(1024, 8)),
	variant("matmul 8×1024×4096", "matMul", floats(8, 1024), floats(1024, 4096)),
	variant("matmul 64×16384×64", "matMul", floats(64, 16384), floats(16384, 64)),
	variant("matmul 2048×16×2048", "matMul", floats(2048, 16), floats(16, 2048)),
	variant("float16 matmul 500×300×700", "matMul", halves(500, 300), halves(300, 700)),
	variant("conv 3×3, 64 channels of 56²", "conv", floats(4, 64, 56, 56), floats(64, 64, 3, 3)),
	variant("conv 3×3, depthwise, 144 of 56²", "conv", floats(4, 144, 56, 56), floats(144, 1, 3, 3)),
	variant("add, 100003", "add", floats(100003), floats(100003)),
	variant("add a row to 2000×1001", "add", floats(2000, 1001), floats(1001)),
	variant("add a column to 2000×1001", "add", floats(2000, 1001), floats(2000, 1)),
	variant("add a row to 500000×3", "add", floats(500000, 3), floats(3)),
	variant("add a transposed 1500²", "addTransposed", floats(1500, 1500), floats(1500, 1500)),
	variant("add into a variable, 4M", "addInto", floats(fourMillion), floats(fourMillion), floats(fourMillion)),
	variant("float16 add, 4M", "add", halves(fourMillion), halves(fourMillion)),
	variant("float16 exp, 4M", "exp", halves(fourMillion)),
	variant("five element-wise ops, 2M", "chain", floats(2<<20), floats(2<<20)),
	variant("gelu, 1M", "gelu", floats(1<<20)),
	variant("a mask as floats, 1M", "mask", floats(1<<20)),
	variant("logSoftmax 3000×517", "logSoftmax", floats(3000, 517)),
	variant("logSoftmax 100000×10", "logSoftmax", floats(100000, 10)),
	variant("logSoftmax 1×1000000", "logSoftmax", floats(1, 1000000)),
	variant("float16 logSoftmax 1024×1024", "logSoftmax", halves(1024, 1024)),
	variant("softmax 8×256×256", "softmax", floats(8, 256, 256)),
	variant("layerNorm 2048×768", "layerNorm", floats(2048, 768), floats(768), floats(768)),
	variant("sum of 3001×999", "sumAll", floats(3001, 999)),
	variant("sum of 3001×999, first dim", "sumFirst", floats(3001, 999)),
	variant("sum of 3001×999, last dim", "sumLast", floats(3001, 999)),
	variant("sum of 300000×7, first dim", "sumFirst", floats(300000, 7)),
	variant("sum of 300000×7, last dim", "sumLast", floats(300000, 7)),
	variant("sum of 7×300000, first dim", "sumFirst", floats(7, 300000)),
	variant("sum of 64×300×129, middle dim", "sumSecond", floats(64, 300, 129)),
	variant("max of 4096×1024, last dim", "maxLast", floats(4096, 1024)),
	variant("argMax of 1024×1000", "argMax", floats(1024, 1000)),
	variant("transposed copy of 1001×3003", "transposedCopy", floats(1001, 3003)),
	variant("transposed copy of 500000×3", "transposedCopy", floats(500000, 3)),
	variant("gather 30000 of 100000×17", "gather", floats(100000, 17), indices(30000, 100000)),
	variant("l2 distance 999×777×33", "l2distance", floats(999, 33), floats(777, 33)),
	variant("training 100-50-7, batch 13", "trainNetwork", network(13, 100, 50, 7)...),
	variant("training 784-1000-10, batch 500", "trainNetwork", network(500, 784, 1000, 10)...),
	variant("training a block, 200×192", "trainBlock", block(200, 192)...),
	variant("1000 adds of 64 in place", "addInPlaceInLoop", floats(64), floats(64)),
}
