"""A trained network as an ONNX file."""

import hashlib
import logging
import warnings

import torch

from core.training.unet import UNet


def to_onnx(network: UNet, name: str) -> bytes:
    """Return the model for inputs of any size. Its version is a digest of its weights."""
    cells = torch.zeros(1, network.inputs, 16, 24, 32)
    sizes = {axis: 8 * torch.export.Dim(f"eighth{axis}", min=2, max=64) for axis in (2, 3, 4)}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval().to(memory_format=torch.contiguous_format),  # type: ignore[call-overload]
            (cells,),
            input_names=["cells"],
            output_names=["logits"],
            dynamic_shapes=(sizes,),
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, which hold the paths of the machine it ran on.
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    digest = hashlib.sha256(b"".join(weights.raw_data for weights in graph.initializer))
    model.metadata_props.add(key="version", value=f"{name}-{digest.hexdigest()[:8]}")
    return bytes(model.SerializeToString())
