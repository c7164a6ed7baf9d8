"""Writes the samples in this folder with NumPy, PyTorch and safetensors. Run it from this folder."""

import numpy as np
import torch
from safetensors.torch import save_file

counting = np.arange(24).reshape(2, 3, 4)
arrays = {"b1": counting % 2 == 1}
for code in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split():
    values = counting if code[0] == "u" else counting - 12
    for order, suffix in ("<", ""), (">", " big"):
        arrays[code + suffix] = values.astype(order + code)
        arrays[code + suffix + " fortran"] = np.asfortranarray(values.astype(order + code))
np.savez_compressed("numpy.npz", **arrays)
np.save("plain.npy", counting.astype("f4"))
with open("version3.npy", "wb") as file:
    np.lib.format.write_array(file, counting.astype("f4"), version=(3, 0))
np.save("pickled.npy", np.array([{}], dtype=object))
np.save("records.npy", np.zeros(2, dtype=[("shape", "f4"), ("y", "i4")]))

signed = torch.arange(24).reshape(2, 3, 4) - 12
kinds = {"f2": torch.half, "f4": torch.float, "f4 brain": torch.bfloat16, "f8": torch.double, "i1": torch.int8, "i8": torch.long}
save_file({name: signed.to(kind, copy=True) for name, kind in kinds.items()}, "torch.safetensors", {"format": "pt"})

# Every code of PyTorch's 8-bit floats, of which the fnuz ones are the IPU's, and what PyTorch makes of each.
float8 = {}
for name in "e4m3fnuz", "e5m2fnuz", "e4m3fn", "e5m2":
    kind = getattr(torch, "float8_" + name)
    float8[name] = torch.arange(256).to(torch.uint8).view(kind)
    float8[name + " values"] = values = float8[name].float()
    if name.endswith("fnuz"):
        ties = (values[:127] + values[1:128]) / 2
        near = torch.cat([ties, ties.nextafter(values[:127]), ties.nextafter(values[1:128])])
        float8[name + " unrounded"] = torch.cat([near, -near])
        float8[name + " rounded"] = torch.cat([near, -near]).to(kind)
save_file(float8, "float8.safetensors")
