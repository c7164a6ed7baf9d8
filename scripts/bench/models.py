"""The whole models: each is made from a seed, and exported once."""

import os

import torch

SGD_RATE = 1e-3


class FirstOutput(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, x):
        return self.model(x, attention_mask=torch.ones_like(x))[0]


def vision(name):
    import torchvision

    model = getattr(torchvision.models, name)()
    # Running statistics from a batch keep the activations near 1, as those of trained weights are.
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    with torch.no_grad():
        model(torch.randn(4, 3, 224, 224))
    return model


def bert():
    import transformers

    return FirstOutput(transformers.BertModel(transformers.BertConfig(), add_pooling_layer=False))


def gpt2():
    import transformers

    return FirstOutput(transformers.GPT2LMHeadModel(transformers.GPT2Config(use_cache=False)))


MODELS = {
    "resnet18": lambda: vision("resnet18"),
    "resnet50": lambda: vision("resnet50"),
    "mobilenet_v2": lambda: vision("mobilenet_v2"),
    "bert": bert,
    "gpt2": gpt2,
}


def make_model(name):
    torch.manual_seed(0)
    model = MODELS[name]().eval()
    # Exporters store equal weights once, and leave out a bias of zeros. Trained models have neither.
    with torch.no_grad():
        for weight in model.parameters():
            if weight.dim() == 1:
                weight += 0.1 * torch.randn_like(weight)
    return model


def export_once(model, x, path, trains):
    if os.path.exists(path):
        return
    # Folding merges batch norms into convolutions, which would change what is trained.
    torch.onnx.export(model, (x,), path + ".part", input_names=["x"], do_constant_folding=not trains, dynamo=False)
    os.replace(path + ".part", path)


def torch_inference(model, x):
    def step():
        with torch.inference_mode():
            return model(x)

    return step


def torch_training(model, x):
    sgd = torch.optim.SGD(model.parameters(), lr=SGD_RATE)

    def step():
        sgd.zero_grad()
        out = model(x)
        out.square().mean().backward()
        sgd.step()
        return out

    return step


def onnxruntime_inference(path, x, threads):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session, feeds = onnxruntime.InferenceSession(path, options), {"x": x.numpy()}
    return lambda: torch.from_numpy(session.run(None, feeds)[0])
