"""PyTorch's side of each workload in workloads.js."""

import torch
import torch.nn.functional as F

HEADS, TURNS, RATE, WEIGHT_SCALE = 4, 1000, 1e-4, 0.05


def plain(step):
    return lambda inputs: lambda: step(*inputs)


def training(loss_of):
    """The first two inputs are the batch, and the rest are trained."""

    def start(inputs):
        weights = [(w * WEIGHT_SCALE).requires_grad_() for w in inputs[2:]]
        adam = torch.optim.Adam(weights, lr=RATE, fused=True)

        def step():
            adam.zero_grad()
            loss = loss_of(*inputs[:2], *weights)
            loss.backward()
            adam.step()
            return loss

        return step

    return start


def matmul(a, b):
    # PyTorch's own float16 product is a hundred times slower than this.
    return (a.float() @ b.float()).half() if a.dtype == torch.float16 else a @ b


def sparse_matmul(inputs):
    weights = inputs[0].to_sparse_csr()
    return lambda: weights @ inputs[1]


def add_in_loop(a, b):
    for _ in range(TURNS):
        a = a + b
    return a


def add_in_place_in_loop(a, b):
    for _ in range(TURNS):
        a += b
    return a


def network_loss(x, labels, w1, b1, w2, b2):
    return F.cross_entropy(torch.addmm(b2, torch.addmm(b1, x, w1).relu(), w2), labels)


def block_loss(x, wanted, qkv, mix, up, down, gamma1, beta1, gamma2, beta2):
    tokens, width = x.shape
    heads = (F.layer_norm(x, [width], gamma1, beta1) @ qkv).reshape(1, tokens, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
    x = x + F.scaled_dot_product_attention(*heads)[0].permute(1, 0, 2).reshape(tokens, width) @ mix
    x = x + F.gelu(F.layer_norm(x, [width], gamma2, beta2) @ up) @ down
    return F.mse_loss(x, wanted)


def res_net(inputs):
    images, *weights, classes = inputs
    norms = [[torch.full(w.shape[:1], float(value)) for value in (0.2, w[0].numel(), 1, 0.1)] for w in weights]

    def step():
        layers = list(zip(weights, norms))

        def unit(x, stride):
            w, norm = layers.pop(0)
            return F.batch_norm(F.conv2d(x, w, stride=stride, padding=w.shape[2] // 2), *norm)

        x = F.max_pool2d(unit(images, 2).relu_(), 3, 2, 1)
        while layers:
            stride = 2 if layers[0][0].shape[0] > x.shape[1] else 1
            branch = unit(unit(x, stride).relu_(), 1)
            x = branch.add_(unit(x, stride) if stride > 1 else x).relu_()
        return x.mean((2, 3)) @ classes

    return step


WORKLOADS = {
    "matMul": plain(matmul),
    "matMulOfNew": plain(lambda a, b: -a @ -b),
    "matMulLeftTransposed": plain(lambda a, b: a.T @ b),
    "matMulRightTransposed": plain(lambda a, b: a @ b.T),
    "conv": plain(lambda x, w: F.conv2d(x, w, padding="same", groups=x.shape[1] // w.shape[1])),
    "resNet": res_net,
    "add": plain(torch.add),
    "mul": plain(torch.mul),
    "addTransposed": plain(lambda a, b: a + b.T),
    "addInto": plain(lambda a, b, out: torch.add(a, b, out=out)),
    "exp": plain(torch.exp),
    "gelu": plain(F.gelu),
    "chain": plain(lambda a, b: (a * b + 1).tanh() * a - b),
    "mask": plain(lambda x: (x > 0).float()),
    "logSoftmax": plain(lambda x: x.log_softmax(-1)),
    "logSoftmaxFirst": plain(lambda x: x.log_softmax(0)),
    "softmax": plain(lambda x: x.softmax(-1)),
    "layerNorm": plain(lambda x, gamma, beta: F.layer_norm(x, gamma.shape, gamma, beta)),
    "sumAll": plain(torch.sum),
    "sumFirst": plain(lambda x: x.sum(0)),
    "sumSecond": plain(lambda x: x.sum(1)),
    "sumLast": plain(lambda x: x.sum(-1)),
    "maxSecond": plain(lambda x: x.amax(1)),
    "maxLast": plain(lambda x: x.amax(-1)),
    "argMax": plain(lambda x: x.argmax(-1)),
    "transposedCopy": plain(lambda x: x.T.contiguous()),
    "gather": plain(lambda table, indices: table.index_select(0, indices)),
    "l1distance": plain(lambda a, b: torch.cdist(a, b, p=1)),
    "l2distance": plain(lambda a, b: torch.cdist(a, b, p=2)),
    "sparseMatMul": sparse_matmul,
    "addInLoop": plain(add_in_loop),
    "addInPlaceInLoop": plain(add_in_place_in_loop),
    "trainNetwork": training(network_loss),
    "trainBlock": training(block_loss),
}
