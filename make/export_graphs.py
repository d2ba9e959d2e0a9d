"""Export the ONNX graphs of the models whose publishers offer only safetensors weights.

A graph keeps the names of its weights and none of their values. `make graphs` runs this.
"""

import sys
from pathlib import Path

import onnx
import torch
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification

MODELS = {
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": AutoModelForSequenceClassification,
    "deepset/tinyroberta-squad2": AutoModelForQuestionAnswering,
}


def export(model: torch.nn.Module) -> onnx.ModelProto:
    shape = {0: torch.export.Dim("texts"), 1: torch.export.Dim("tokens", max=512)}
    example = {"input_ids": torch.randint(5, 1000, (2, 24))}
    program = torch.onnx.export(
        model, kwargs=example, dynamic_shapes={"input_ids": shape}, opset_version=20, optimize=False
    )
    exported = program.model_proto
    graph, weights = exported.graph, dict(model.named_parameters())
    for tensor in graph.initializer:
        if tensor.name in weights:
            onnx.external_data_helper.set_external_data(tensor, "model.safetensors")
            tensor.ClearField("raw_data")
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # stack traces, with local paths
    graph.ClearField("value_info")
    return exported


if __name__ == "__main__":
    for repository, loader in MODELS.items():
        model = loader.from_pretrained(repository, dtype=torch.float32, attn_implementation="eager")
        onnx.save(export(model.eval()), Path(sys.argv[1], f"{Path(repository).name}.onnx"))
