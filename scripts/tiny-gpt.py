"""Makes tiny-gpt.onnx: a small language model with random weights, to try `frepl -i tiny-gpt.onnx` on."""

import re

import torch
from torch import nn
from torch.nn import functional as F

VOCABULARY, LENGTH, WIDTH, HEADS, BLOCKS = 64, 32, 32, 4, 4


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.out = nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        q, k, v = self.qkv(x).reshape(-1, LENGTH, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(mixed.transpose(1, 2).reshape(-1, LENGTH, WIDTH))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH)
        self.attention = Attention()
        self.norm2 = nn.LayerNorm(WIDTH)
        self.up = nn.Linear(WIDTH, 4 * WIDTH)
        self.down = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.down(F.gelu(self.up(self.norm2(x))))


class TinyGpt(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Parameter(torch.randn(LENGTH, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens):
        x = self.embedding(tokens) + self.positions
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))


torch.manual_seed(0)
model = TinyGpt().eval()
tokens = torch.arange(2 * LENGTH).reshape(2, LENGTH) * 7 % VOCABULARY
program = torch.onnx.export(
    model, (tokens,), input_names=["tokens"], output_names=["logits"], dynamic_shapes=({0: "batch"},),
    optimize=False,  # so that each weight keeps its name
)

# The notes on each node are most of the file, and name folders of this machine. Keep its module and its line.
for node in program.model.graph:
    notes = node.metadata_props
    lines = re.findall(r'tiny-gpt\.py", line (\d+)', notes.get("pkg.torch.onnx.stack_trace", ""))
    scopes = notes.get("pkg.torch.onnx.name_scopes")
    notes.clear()
    if scopes:
        notes["pkg.torch.onnx.name_scopes"] = scopes
    if lines:
        notes["pkg.torch.onnx.stack_trace"] = f'File "tiny-gpt.py", line {lines[-1]}, in forward'
program.model.graph.metadata_props.clear()
program.save("tiny-gpt.onnx", external_data=False)

logits = model(tokens)
logits.square().mean().backward()
print("the last token's first logits:", logits[-1, -1, :4].tolist())
print("their mean square's gradient for blocks.1.up.weight:", model.blocks[1].up.weight.grad[0, :4].tolist())
