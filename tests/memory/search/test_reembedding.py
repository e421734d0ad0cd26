import shutil

import pytest
from django.conf import settings as django_settings
from huggingface_hub import hf_hub_download

from accounts import setbacks
from memory.models import Embedding, Mention
from memory.search import reembedding
from memory.text.encoding import get_encoder
from tests.faults import failing
from tests.support import texts, work

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def other_model():
    """The default model's full-precision weights, in a folder: another model as far as we know."""
    folder = django_settings.MODEL_DIR / "full-precision"
    for name in ("tokenizer.json", "onnx/model.onnx"):
        if not (folder / name).exists():
            hf_hub_download(REPOSITORY, name, local_dir=folder)
    return str(folder)


def test_switching_models_loses_nothing_and_shows_progress(
    team, other_model, settings, monkeypatch
):
    owner, first_model = team.owner, get_encoder().model_id
    owner.remember_all(
        ["Invoices are kept in S3.", "The canteen closes at three.", "Kafka is our bus."]
    )
    work()
    settings.EMBEDDING_MODEL = other_model
    monkeypatch.setattr(reembedding, "BATCH", 2)
    assert team.model in reembedding.teams_behind()

    owner.remember("Builds are cached by Bazel.")
    progress = [owner.get("/status")["embedding_progress"]]
    while progress[-1] < 1:
        assert texts(owner.recall("where are invoices kept")) == ["Invoices are kept in S3."]
        assert texts(owner.recall("bazel")) == ["Builds are cached by Bazel."]
        reembedding.advance(team.id)
        progress.append(owner.get("/status")["embedding_progress"])

    assert progress[:2] == [0, 0.5]
    assert owner.recall("when does the cafeteria shut")[0]["text"] == "The canteen closes at three."
    assert team.model not in reembedding.teams_behind()
    with team.entered():
        models = {*Embedding.objects.values_list("model"), *Mention.objects.values_list("model")}
    assert models == {(get_encoder().model_id,)} != {(first_model,)}


def test_the_same_weights_under_another_name_need_no_work(owner, settings, tmp_path):
    owner.remember("Invoices are kept in S3.")
    shutil.copytree(settings.MODEL_DIR / REPOSITORY.replace("/", "--"), tmp_path / "copy")
    settings.EMBEDDING_MODEL = str(tmp_path / "copy")
    assert owner.get("/status")["embedding_progress"] == 1


def models_of(team):
    with team.entered():
        return list(Embedding.objects.order_by("engram_id").values_list("model", flat=True))


def catch_up(team):
    while team.model in reembedding.teams_behind():
        reembedding.advance(team.id)


def test_a_late_write_with_another_model_is_embedded_again(team, other_model, settings):
    team.owner.remember("Invoices are kept in S3.")
    catch_up(team)
    model, settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL, other_model
    team.owner.remember("The canteen closes at three.")
    settings.EMBEDDING_MODEL = model
    assert len(set(models_of(team))) == 2
    catch_up(team)
    assert models_of(team) == [get_encoder().model_id] * 2


def test_a_memory_that_fails_is_passed_over_and_taken_up_by_the_hourly_run(team):
    team.owner.remember_all(["Invoices are kept in S3.", "The canteen closes at three."])
    model = get_encoder().model_id
    with team.entered():
        Embedding.objects.update(model=1)
        bad = Embedding.objects.order_by("engram_id")[0].engram_id
    with failing("INSERT ON memory_embedding", f"NEW.engram_id = {bad}"):
        catch_up(team)
    assert models_of(team) == [1, model]
    setbacks.retry_all()
    team.maintain()
    catch_up(team)
    assert models_of(team) == [model, model]
