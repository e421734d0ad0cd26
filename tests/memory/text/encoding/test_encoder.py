import numpy as np
import pytest

from memory.text.encoding import ModelUnavailable, fetch_model, get_encoder


def cosine(one, other):
    return float(get_encoder().encode(one).vector @ get_encoder().encode(other).vector)


def test_a_paraphrase_is_nearer_than_an_unrelated_text():
    assert cosine("The build is slow", "Compilation takes ages") > 0.3
    assert cosine("The build is slow", "Best ramen in Osaka") < 0.15


def test_an_identifier_is_read_as_its_words():
    assert cosine("getUserById", "get user by id") == pytest.approx(1, abs=1e-5)


def test_each_token_vector_names_its_word():
    encoding = get_encoder().encode("Rotate jwt_utils, please!")
    assert list(dict.fromkeys(encoding.words)) == ["Rotate", "jwt_utils,", "please!"]
    assert np.linalg.norm(encoding.tokens, axis=1) == pytest.approx([1] * len(encoding.words))


@pytest.mark.parametrize("text", ["", "?!", "x" * 40_000, "word " * 5000])
def test_any_text_has_a_unit_vector(text):
    assert np.linalg.norm(get_encoder().encode(text).vector) == pytest.approx(1, abs=1e-5)


def test_a_folder_without_a_model_is_refused_with_what_it_lacks(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"must hold tokenizer\.json"):
        fetch_model(str(tmp_path), tmp_path)
