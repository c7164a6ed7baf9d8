package jsbind

import (
	"regexp"
	"slices"
	"strings"
)

// This file has our names for what people type by habit from PyTorch and NumPy. docs/from-pytorch.md has the same.

const pythonModules = "np numpy torch tf jnp F nn"

// foreignProperties are refused even when they are only read, since undefined would fail far from the cause.
var foreignProperties = counterparts{
	{"T mT", "write t.transpose()"},
	{"ndim", "write t.rank"},
	{"requires_grad", "write t.requiresGrad"},
}

// foreignOps are looked up for a method, and for a function of fr or of its namespaces.
var foreignOps = counterparts{
	{"tolist numpy cpu", "t.toArray() gives a nested array, and t.data() a flat typed one"},
	{"size numel dim", "t.shape, t.numElements and t.rank are properties"},
	{"to type float half int long", `write t.astype("float16"), or another dtype`},
	{"tensor as_tensor from_numpy array asarray", "write fr.constant(data, dtype?)"},
	{"Parameter", "write fr.variable(name, {shape, init})"},
	{"empty zeros_like empty_like", "write fr.zeros(t.shape, t.dtype)"},
	{"ones_like full_like", "write fr.full(t.shape, value, t.dtype)"},
	{"eye identity", "write fr.arange(n).oneHot(n)"},
	{"randn randn_like normal", "write fr.randomNormal(0, 1, shape)"},
	{"rand rand_like randint uniform", "write fr.randomUniform(lo, hi, shape, {dtype})"},
	{"manual_seed", "write fr.rng.setSeed(seed)"},

	{"view", "write t.reshape([…])"},
	{"ravel", "write t.flatten()"},
	{"unsqueeze", "write t.expandDims(dim)"},
	{"cat concatenate hstack vstack", "write fr.concat(tensors, dim)"},
	{"chunk unbind", "write t.split(dim, sizes)"},
	{"narrow", "write t.slice(dim, begin, end)"},
	{"expand expand_as repeat tile", "write t.broadcastTo(shape)"},
	{"t swapaxes swapdims", "write t.transpose(a, b), or t.transpose() for the last two dimensions"},
	{"moveaxis movedim", "write t.permute(dims)"},
	{"contiguous copy", "write t.clone(), though any op takes a view as it is"},
	{"copy_ fill_ zero_", "write t.assign(x)"},
	{"index_select take embedding Embedding", "write fr.gather(table, indices, {dim})"},
	{"take_along_dim take_along_axis", "write t.takeAlong(indices)"},
	{"where masked_fill", "write fr.select(cond, a, b)"},

	{"dot mm bmm mv", "write a.matMul(b)"},
	{"outer tensordot trace diagonal", `write fr.einsum, as in fr.einsum("i,j->ij", a, b)`},
	{"maximum minimum", "write fr.max(a, b) or fr.min(a, b)"},
	{"amax amin", "write t.reduceMax(dims) or t.reduceMin(dims)"},
	{"any all", "write t.reduceMax(dims) for any, and t.reduceMin(dims) for all"},
	{"var std", "the variance is (t - t.mean(dims, {keepDims: true})).square().mean(dims)"},
	{"norm", "write t.square().sum(dims).sqrt()"},
	{"argsort", "write t.sort(dim).indices"},
	{"clip", "write t.clamp(lo, hi)"},
	{"add_ sub_ mul_ div_", "+=, -=, *= and /= change a variable in place"},
	{"multiply divide subtract power fmod", "use the operators: * / - ** %"},
	{"logical_and logical_or logical_not", "use the operators: & | ~"},
	{"cdist", "write fr.l2distance(a, b) or fr.l1distance(a, b)"},

	{"detach no_grad", "write t.stopGrad()"},
	{"requires_grad_", "write t.startGrad()"},
	{"zero_grad", "each backward() starts afresh, so leave it out"},
	{"cuda", "every tensor is on the device, so leave it out"},

	{"Linear", "write fr.nn.linear(x, w, bias)"},
	{"conv1d conv2d conv3d Conv1d Conv2d Conv3d", "write fr.nn.conv(x, w, {bias, stride, padding})"},
	{"conv_transpose1d conv_transpose2d conv_transpose3d ConvTranspose2d", "write fr.nn.convTranspose(x, w, {stride})"},
	{"max_pool1d max_pool2d max_pool3d MaxPool2d", "write fr.nn.maxPool(x, kernel, {stride})"},
	{"avg_pool1d avg_pool2d avg_pool3d AvgPool2d", "write fr.nn.avgPool(x, kernel, {stride})"},
	{"adaptive_avg_pool1d adaptive_avg_pool2d AdaptiveAvgPool2d", "write fr.nn.adaptiveAvgPool(x, size)"},
	{"interpolate upsample Upsample", "write fr.nn.resize(x, size, {mode})"},
	{"BatchNorm1d BatchNorm2d", "write fr.nn.batchNorm(x, gamma, beta, mean, variance, {training})"},
	{"scaled_dot_product_attention MultiheadAttention", "write fr.nn.attention(q, k, v, {causal})"},
	{"cross_entropy nll_loss CrossEntropyLoss", "write fr.nn.softmaxCrossEntropy(logits, labels).mean()"},
	{"mse_loss MSELoss", "write (y - target).square().mean()"},
	{"swish", "write fr.nn.silu(t)"},
}

// foreignUses are for the names that we have too, with other arguments. They are added to an error in those.
var foreignUses = counterparts{
	{"max", "t.reduceMax(dims?) gives the largest element, and t.argMax(dim?) its index"},
	{"min", "t.reduceMin(dims?) gives the smallest element, and t.argMin(dim?) its index"},
	{"flatten", "to keep the first dimension, write t.reshape([t.shape[0], -1])"},
	{"gather", "write t.gather(indices, {dim}); PyTorch's gather is t.takeAlong(indices)"},
	{"split", "write t.split(dim, [size, size, …])"},
}

// foreignOp is our name for an op, however its words are joined: log_softmax, LayerNorm or convTranspose2d.
func (r *Runtime) foreignOp(name string) string {
	if fix := foreignOps.fix(name); fix != "" {
		return fix
	}
	for _, b := range r.all {
		if b.class == nil && sameWords(b.member(), name) {
			return "did you mean " + b.decl.Name + "?"
		}
	}
	for _, entry := range foreignOps {
		if slices.ContainsFunc(strings.Fields(entry.names), func(known string) bool { return sameWords(known, name) }) {
			return entry.fix
		}
	}
	return ""
}

func sameWords(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

// pythonCall is our name for what a line calls through an unknown name, as in torch.nn.Linear(…) or cat(…).
func (r *Runtime) pythonCall(name, line string) string {
	if !slices.Contains(strings.Fields(pythonModules), name) {
		if strings.Contains(line, name+"(") {
			return foreignOps.fix(name)
		}
		return ""
	}
	if found := regexp.MustCompile(`\b` + name + `(?:\.(\w+))+`).FindStringSubmatch(line); found != nil {
		return r.foreignOp(found[1])
	}
	return ""
}

// pythonSyntax is the fix for a syntax error at a column of a line, if Python would have taken the line.
func pythonSyntax(line string, column int) string {
	cut := min(max(column-1, 0), len(line))
	before, after := line[:cut], line[cut:]
	inIndex := regexp.MustCompile(`[\w)\]]\[[^[\]]*$`).MatchString(before)
	switch {
	case strings.HasPrefix(after, "@") && strings.TrimSpace(before) != "":
		return "for a @ b, write a.matMul(b)"
	case inIndex && (strings.HasPrefix(after, ":") || strings.HasPrefix(after, "...")):
		return "t.slice(dim, begin, end, step?) takes a range: a[:, 1] is a.slice(1, 1, 2).squeeze(1)"
	}
	return ""
}
