"""Find an embedding model's files, in a folder or on the Hugging Face Hub."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

# The quantized file comes first: it is three times as fast and recalls as well.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
_DATA_ENDINGS = ("_data", ".data")  # A large model keeps its numbers beside its graph.


class ModelUnavailable(ImproperlyConfigured):
    """The message is one sentence for the operator."""


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    pooling: Path | None
    prompts: Path | None = None

    @property
    def all_weights(self) -> list[Path]:
        beside = (Path(f"{self.weights}{ending}") for ending in _DATA_ENDINGS)
        return [self.weights, *filter(Path.is_file, beside)]


def fetch_model(name: str, model_dir: Path) -> ModelFiles:
    """Locate a model, downloading it only when it is neither a folder nor downloaded already."""
    if Path(name).is_dir():
        return _files_in(Path(name))
    if name.startswith(("/", ".")):
        raise ModelUnavailable(f"The embedding model's folder {name} does not exist.")
    folder = model_dir / name.replace("/", "--")
    if not folder.is_dir():
        _download(name, folder)
    return _files_in(folder)


def _files_in(folder: Path) -> ModelFiles:
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / TOKENIZER).is_file():
        raise ModelUnavailable(f"{folder} must hold {TOKENIZER} and one of {', '.join(WEIGHTS)}.")
    optional = (path if path.is_file() else None for path in (folder / POOLING, folder / PROMPTS))
    return ModelFiles(weights, folder / TOKENIZER, *optional)


def _download(name: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".download-"))
    try:
        _download_files(name, staging)
        # The folder appears whole or not at all; another process may have got there first.
        with suppress(OSError):
            staging.rename(folder)
    except ModelUnavailable:
        raise
    except Exception as error:
        raise ModelUnavailable(
            f"Could not download the embedding model {name} ({type(error).__name__}); check the "
            "network and the name, or set TEAMLORE_EMBEDDING_MODEL to a folder that holds one."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _download_files(name: str, staging: Path) -> None:
    # Slow to import, and rarely needed.
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    def download_if_present(filename: str) -> bool:
        with suppress(EntryNotFoundError):
            hf_hub_download(name, filename, local_dir=staging)
        return (staging / filename).is_file()

    get_hf_file_metadata(hf_hub_url(name, TOKENIZER))  # Offline, a download would retry for long.
    hf_hub_download(name, TOKENIZER, local_dir=staging)
    weights = next(filter(download_if_present, WEIGHTS), None)
    if weights is None:
        raise ModelUnavailable(
            f"The embedding model {name} has no ONNX weights ({', '.join(WEIGHTS)}); export it, "
            "and set TEAMLORE_EMBEDDING_MODEL to the folder."
        )
    for filename in (*(weights + ending for ending in _DATA_ENDINGS), POOLING, PROMPTS):
        download_if_present(filename)
