"""Prints transformer-losses.json: PyTorch's losses, in float64, for the model of transformer_test.js."""

import json
import math

import torch
import torch.nn.functional as F

WORDS, TOKENS, WIDTH, HEADS, LAYERS = 13, 6, 8, 2, 2
STEPS, SEQUENCES = 20, 16  # in a step, over all micro batches and replicas

weights = []


def weight(*shape, centre=0):
    phase = len(weights)
    values = [centre + math.sin(i * i + phase) / 4 for i in range(math.prod(shape))]
    weights.append(torch.tensor(values, dtype=torch.float64).reshape(shape).requires_grad_())
    return weights[-1]


def dense(inputs, outputs):
    return weight(outputs, inputs), weight(outputs)


def norm():
    return weight(WIDTH, centre=1), weight(WIDTH)


words, positions, last = weight(WORDS, WIDTH), weight(TOKENS, WIDTH), norm()
layers = [
    (norm(), weight(3 * WIDTH, WIDTH), dense(WIDTH, WIDTH), norm(), dense(WIDTH, 2 * WIDTH), dense(2 * WIDTH, WIDTH))
    for _ in range(LAYERS)
]


def loss_of(tokens, following):
    x = words[tokens] + positions
    for norm1, qkv, mix, norm2, up, down in layers:
        q, k, v = F.linear(F.layer_norm(x, [WIDTH], *norm1), qkv).unflatten(-1, [3, HEADS, -1]).permute(2, 0, 3, 1, 4)
        x = x + F.linear(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2), *mix)
        x = x + F.linear(F.gelu(F.linear(F.layer_norm(x, [WIDTH], *norm2), *up)), *down)
    return F.cross_entropy(F.linear(F.layer_norm(x, [WIDTH], *last), words).flatten(0, 1), following.flatten())


optimizer, losses = torch.optim.AdamW(weights, lr=0.02, weight_decay=0.1), []
for step in range(STEPS):
    # Sequence n counts up from n, in strides of 1 or 2.
    n = torch.arange(step * SEQUENCES, (step + 1) * SEQUENCES)[:, None]
    text = (n + torch.arange(TOKENS + 1) * (1 + n % 2)) % WORDS
    loss = loss_of(text[:, :-1], text[:, 1:])
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    losses.append(round(loss.item(), 7))
print(json.dumps(losses))
