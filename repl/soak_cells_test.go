package repl

// largerChanges follow modelCell, as modelChanges do, and bring in the rest of the product. SIZE stands for a number.
var largerChanges = []string{
	`const k = fr.variable("k", {shape: [4, 2, 3, 3], init: 0.1})
	 fr.nn.maxPool(fr.nn.conv(fr.ones([1, 2, 8, SIZE + 2]), k, {padding: 1}).relu(), 2).sum().backward(); k.grad()`,
	`const block = fr.fn("block", (h) => fr.nn.gelu(h * SIZE)); block(block(fr.matMul(x, w))).sum().backward()`,
	`const q = fr.matMul(x, w).reshape([2, 8, 16])
	 fr.recompute(() => fr.nn.attention(q, q, q, {causal: true, chunk: 1 + SIZE % 7})).sum().backward()`,
	`fr.nn.lstm(fr.ones([1 + SIZE % 5, 1, 2]), {weightIh: fr.ones([4, 2]), weightHh: fr.ones([4, 1])}).output`,
	`const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [8, 8], init: 0.1}))
	 fr.pipeline([() => fr.ones([4, 8]).matMul(a).tanh(), {run: (h) => h.matMul(b).square().mean(), ipu: 0}],
	   {microBatches: 4 + SIZE % 7, recompute: SIZE > 8, optimizer: fr.optim.adamW({lr: 0.01})}).run()`,
	`fr.matMul(x, w).square().mean().backward()
	 fr.optim.lamb({lr: 0.01 / SIZE, state: SIZE > 8 ? "remote" : "chip", sharded: SIZE % 3 == 1}).step([w])`,
	`fr.matMul(x, w).mean().backward(); fr.optim.sgd({lr: 0.01, momentum: 1 / (SIZE + 1)}).step([w])`,
	`const gpt = fr.onnx.load("scripts/tiny-gpt.onnx", {dims: {batch: 1}, dtype: SIZE > 8 ? "float8_143" : "float32"})
	 gpt.call({tokens: fr.zeros([1, 32], "int32")}).logits.shape`,
	`x.astype("float8_143", {scale: SIZE % 5}).matMul(w.astype("float8_152")).toArray()`,
	// Each new text is compiled anew.
	`fr.tileMap(ipu.codelet("Shift", {fields: {v: "inout"},
	   compute: eval("({v}) => { for (let i = 0; i < v.length; i++) v[i] += " + Math.random() + " }")}), {v: w})`,
	`fr.ones([SIZE, 256]).exp().sum(); fr.command(":map 1"); fr.profile().memory`,
}

// soakNotes are Markdown cells.
var soakNotes = []string{
	":note # A heading\n\nWith *stress*, `code` and a [link](#top).",
	":note | a | b |\n|---|---|\n| 1 | 2 |\n\n- one\n- two",
}
