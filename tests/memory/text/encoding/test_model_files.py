"""Tiny models, whose vector for a token is a row of a table, beside the default's tokenizer."""

import json

import numpy as np
import onnx
import pytest
from django.conf import settings
from onnx import TensorProto, helper, numpy_helper

from memory.text.encoding import Encoder, ModelUnavailable, fetch_model

TEXT = "Invoices are kept in S3"


@pytest.fixture
def load(tmp_path):
    tokenizer = fetch_model(settings.EMBEDDING_MODEL, settings.MODEL_DIR).tokenizer

    def load(*, extra_input="position_ids", seed=0, files=None):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        (folder / "1_Pooling").mkdir(parents=True)
        (folder / "tokenizer.json").symlink_to(tokenizer)
        save_model(folder / "model.onnx", extra_input, seed)
        for name, content in (files or {}).items():
            (folder / name).write_text(json.dumps(content))
        return Encoder(fetch_model(str(folder), tmp_path))

    return load


def save_model(path, extra_input, seed):
    table = np.random.default_rng(seed).normal(size=(31_000, 16)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Add", ["input_ids", extra_input], ["rows"]),
            helper.make_node("Gather", ["table", "rows"], ["states"]),
        ],
        "tiny",
        [
            helper.make_tensor_value_info(name, TensorProto.INT32, [1, "tokens"])
            for name in ("input_ids", extra_input)
        ],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "tokens", 16])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, path, save_as_external_data=True, location="model.onnx_data")


def pooling(**config):
    return {"1_Pooling/config.json": config}


def test_positions_are_given_and_external_weights_identify_the_model(load):
    encoder = load()
    assert encoder.encode("red blue").vector @ encoder.encode("blue red").vector < 0.9
    assert encoder.model_id == load().model_id != load(seed=1).model_id


def test_a_corrected_pooling_is_another_model_in_either_notation(load):
    newer = load(files=pooling(pooling_mode="cls"))
    older = load(files=pooling(pooling_mode_cls_token=True, pooling_mode_mean_tokens=False))
    mean = load(files=pooling(pooling_mode_mean_tokens=True))
    assert newer.model_id == older.model_id != mean.model_id == load().model_id
    assert np.array_equal(newer.encode(TEXT).vector, newer.encode("anything").vector)


def test_queries_and_texts_get_their_prefixes(load):
    prompts = {"prompts": {"query": "query: ", "passage": "passage: "}}
    encoder, plain = load(files={"config_sentence_transformers.json": prompts}), load()
    for is_query, prefix in ((True, "query: "), (False, "passage: ")):
        encoding = encoder.encode(TEXT, is_query=is_query)
        assert encoding.tokens[-1] @ plain.encode(prefix + TEXT).tokens[-1] > 0.9
        assert list(dict.fromkeys(encoding.words)) == TEXT.split()
    assert encoder.model_id != plain.model_id


def test_what_cannot_be_used_is_refused_by_name(load):
    with pytest.raises(ModelUnavailable, match="input task_id"):
        load(extra_input="task_id")
    with pytest.raises(ModelUnavailable, match="pooling weightedmean"):
        load(files=pooling(pooling_mode="weightedmean"))
