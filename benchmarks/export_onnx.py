"""Make a model folder from a repository that has only safetensors.

python benchmarks/export_onnx.py REPOSITORY FOLDER

Run it in a virtual environment of its own, with `torch`, `transformers` and `onnx`.
"""

import argparse
import shutil
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModel

COPIED = ("tokenizer.json", "1_Pooling/config.json", "config_sentence_transformers.json")


class TokenVectors(torch.nn.Module):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(
            source, dtype=torch.float32, attn_implementation="eager"
        )

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(source: Path, folder: Path) -> None:
    for name in COPIED:
        if (source / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, folder / name)
    # Longer than a local attention window, or tracing could leave the window's mask out.
    ids = torch.arange(1000, 1200).unsqueeze(0)
    names = ["input_ids", "attention_mask", "last_hidden_state"]
    torch.onnx.export(
        TokenVectors(source).eval(),
        (ids, torch.ones_like(ids)),
        folder / "model.onnx",
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="A name on the Hugging Face Hub, or a folder.")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    source = Path(arguments.repository)
    if not source.is_dir():
        wanted = ["*.json", "*.safetensors"]
        source = Path(snapshot_download(arguments.repository, allow_patterns=wanted))
    export(source, arguments.folder)


if __name__ == "__main__":
    main()
