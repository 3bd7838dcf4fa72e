"""Distil a static stand-in for Semble's embedding model, for machines that cannot download it."""

import argparse
import os
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import HfHubHTTPError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from benchmarks.sets.corpus import absolute_path, log
from fc_lsp.embedding.refiner import client as refiner
from fc_lsp.embedding.transformer import import_runtime

TEACHER = "Xenova/all-MiniLM-L6-v2"
_FIRST_WORD = 1996  # In BERT's vocabulary. The words after it are roughly in order of frequency.


def resolve(arguments: argparse.Namespace) -> Path:
    """The folder of the model that both servers get. They run offline, so it is fetched here."""
    from semble.utils import DEFAULT_MODEL_NAME

    if chosen := arguments.model or os.environ.get("SEMBLE_MODEL_NAME"):
        return _folder(chosen)
    try:
        return Path(snapshot_download(DEFAULT_MODEL_NAME))
    except (HfHubHTTPError, OSError):
        log(f"{DEFAULT_MODEL_NAME} cannot be downloaded, so a stand-in from {TEACHER} takes its place.")
    folder = arguments.work / "stand-in"
    if not (folder / "model.safetensors").exists():
        distil(TEACHER, folder)
    return folder


def add_refiner_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--refiner", default=refiner.DEFAULT, help="a folder, a hub name or off; default %(default)s")


def resolve_refiner(arguments: argparse.Namespace) -> Path | None:
    if arguments.refiner == refiner.DEFAULT:
        return Path(snapshot_download(refiner.DEFAULT, revision=refiner.REVISION, allow_patterns=list(refiner.FILES)))
    return None if arguments.refiner == "off" else _folder(arguments.refiner)


def _folder(name: str) -> Path:
    return absolute_path(name if absolute_path(name).is_dir() else snapshot_download(name))


def distil(teacher: str, folder: Path, dimensions: int = 256, *, shallow: bool = False) -> None:
    from model2vec import StaticModel

    tokenizer = Tokenizer.from_file(hf_hub_download(teacher, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    vectors = _input_vectors(teacher) if shallow else _output_vectors(teacher, tokenizer)
    vectors = vectors - vectors.mean(axis=0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False).Vh[:dimensions].T
    frequency = 1 / np.maximum(np.arange(len(vectors)) - (_FIRST_WORD - 1), 2)
    frequency /= frequency[_FIRST_WORD:].sum()
    vectors *= (1e-4 / (1e-4 + frequency))[:, None]
    StaticModel(vectors.astype(np.float32), tokenizer, normalize=True).save_pretrained(folder)


def _output_vectors(teacher: str, tokenizer: Tokenizer) -> np.ndarray:
    """What the teacher makes of each token alone."""
    session = import_runtime().InferenceSession(hf_hub_download(teacher, "onnx/model.onnx"))
    first, last = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    batches = []
    for tokens in np.array_split(np.arange(tokenizer.get_vocab_size(), dtype=np.int64), 32):
        ids = np.column_stack(np.broadcast_arrays(first, tokens, last))
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        batches.append(session.run(None, inputs)[0].mean(axis=1))
    return np.concatenate(batches)


def _input_vectors(teacher: str) -> np.ndarray:
    return load_file(hf_hub_download(teacher, "model.safetensors"))["embeddings.word_embeddings.weight"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=absolute_path, help="where to save the model")
    parser.add_argument("--teacher", default=TEACHER, help="a hub model with BERT's vocabulary")
    parser.add_argument("--dimensions", type=int, default=256)
    parser.add_argument("--shallow", action="store_true", help="take its input vectors, which needs no ONNX weights")
    arguments = parser.parse_args()
    distil(arguments.teacher, arguments.folder, arguments.dimensions, shallow=arguments.shallow)


if __name__ == "__main__":
    main()
