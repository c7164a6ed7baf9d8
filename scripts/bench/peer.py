"""Runs PyTorch and onnxruntime for the benchmark. It answers one JSON request a line."""

import json
import logging
import sys
import time
import warnings

import numpy as np
import torch

import models
from workloads import WORKLOADS


def random_array(random, shape, half, below, density):
    if below:
        return random.integers(below, size=shape, dtype=np.int32)
    array = random.standard_normal(shape, dtype=np.float32)
    if density:
        array[random.random(shape, dtype=np.float32) >= density] = 0
    return array.astype(np.float16) if half else array


def wait_until_idle():
    """Both peers' threads spin for a while after a call, which would slow the next side's turn."""
    pause = 0.005
    for _ in range(100):
        start = time.process_time()
        time.sleep(pause)
        if time.process_time() - start < pause / 5:
            return


class Peer:
    def prepare(self, row, folder, path):
        """Makes the inputs for all sides, and the model's file at path. Returns the names of the peers."""
        random = np.random.default_rng(0)
        arrays = [random_array(random, **spec) for spec in row["inputs"]]
        np.savez(f"{folder}/inputs.npz", *arrays)
        inputs = [torch.tensor(a, dtype=torch.int64 if a.dtype == np.int32 else None) for a in arrays]
        self.open_session = None
        if row["model"]:
            model = models.make_model(row["model"])
            models.export_once(model, inputs[0], path, row["trains"])
            step = (models.torch_training if row["trains"] else models.torch_inference)(model, inputs[0])
            if not row["trains"]:
                self.open_session = lambda threads: models.onnxruntime_inference(path, inputs[0], threads)
        else:
            step = WORKLOADS[row["workload"]](inputs)
        self.steps, self.wanted = {"PyTorch": step}, {}
        return ["PyTorch", "onnxruntime"] if self.open_session else ["PyTorch"]

    def difference(self, folder, threads):
        """Moves to so many threads, and compares third results. The difference is a share of the largest element."""
        torch.set_num_threads(threads)
        if self.open_session:
            self.steps["onnxruntime"] = self.open_session(threads)
        got, differences = np.load(f"{folder}/result.npy"), []
        for name, step in self.steps.items():
            if name not in self.wanted:
                self.wanted[name] = [step() for _ in range(3)][-1].detach().double().numpy()
            wanted = self.wanted[name]
            differences.append(np.abs(got.reshape(wanted.shape) - wanted).max() / np.abs(wanted).max())
        return float(np.nan_to_num(np.max(differences), nan=1))

    def seconds(self, peer, runs, cpu, warms):
        """The mean time of a run."""
        step, clock = self.steps[peer], time.process_time if cpu else time.perf_counter
        if warms:
            step()
        start = clock()
        for _ in range(runs):
            step()
        taken = clock() - start
        wait_until_idle()
        return taken / runs


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    peer = Peer()
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(getattr(peer, request["do"])(**request["with"])), flush=True)
