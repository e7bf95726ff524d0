import huggingface_hub
import numpy as np
import pytest

from sotu_tui.errors import InputError
from sotu_tui.search.semantic.model_files import find_model
from sotu_tui.search.semantic.models import open_models
from sotu_tui.search.semantic.similarity import passages
from sotu_tui.search.semantic.vectors import embed
from sotu_tui.search.settings import SemanticSettings
from tests.support.embedding import TOPICS, tiny_model, tiny_reranker


def encoder_at(model):
    return open_models(SemanticSettings(model=str(model))).encoder


def embedded_count(encoder, texts):
    steps = []
    embed(encoder, texts, lambda done, total: steps.append(total))
    return steps[-1] if steps else 0


@pytest.fixture
def encoder(tmp_path):
    return encoder_at(tiny_model(tmp_path / "model"))


def test_a_vector_is_the_unit_mean_of_its_tokens(encoder):
    assert embed(encoder, ["Rain bill", "rain"]) == pytest.approx(
        np.array([[0.5**0.5, 0.5**0.5, 0, 0], [1, 0, 0, 0]])
    )


def test_vectors_are_cached_by_model_and_text_without_the_text(encoder, tmp_path, private_home):
    assert embedded_count(encoder, ["secret rain", "bill", "bill"]) == 2
    assert embedded_count(encoder, ["bill", "mail"]) == 1
    assert embedded_count(encoder_at(tiny_model(tmp_path / "moved")), ["bill"]) == 0
    assert embedded_count(encoder_at(tiny_model(tmp_path / "other", TOPICS[::-1])), ["bill"]) == 1
    files = list(private_home.rglob("*.sqlite"))
    assert len(files) == 2
    assert all(b"secret" not in file.read_bytes() and file.stat().st_mode & 0o077 == 0 for file in files)


def test_cancelled_work_is_kept(encoder):
    def cancel(done, total):
        raise KeyboardInterrupt

    texts = [f"rain {number}" for number in range(100)]
    with pytest.raises(KeyboardInterrupt):
        embed(encoder, texts, cancel)
    assert 0 < embedded_count(encoder, texts) < 100


def test_a_damaged_or_unwritable_cache_only_costs_time(encoder, private_home, tmp_path, monkeypatch):
    expected = embed(encoder, ["rain"]).tolist()
    next(private_home.rglob("*.sqlite")).write_bytes(b"rubbish" * 999)
    assert embed(encoder, ["rain"]).tolist() == expected
    assert embedded_count(encoder, ["rain"]) == 0
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert embed(encoder, ["rain"]).tolist() == expected


def test_a_model_that_cannot_be_used_gets_a_clear_message(tmp_path):
    tiny_model(tmp_path / "torn")
    (tmp_path / "torn/model.onnx").write_bytes(b"half a download")
    reranker = tiny_reranker(tmp_path / "reranker", {"rain": 1})
    cases = {
        tmp_path: "has no ONNX model",
        tmp_path / "gone": "neither a folder",
        tmp_path / "torn": "cannot be used",
        reranker: "gives no embedding",
    }
    for model, message in cases.items():
        with pytest.raises(InputError, match=message):
            encoder_at(model).encode("rain")


def test_the_hub_is_asked_only_for_a_model_not_yet_downloaded(tmp_path, monkeypatch):
    def offline(repository, revision):
        raise ConnectionError("no route")

    def cached(repository, file, revision):
        return str(tmp_path / file) if repository == "owner/known" and (tmp_path / file).exists() else None

    tiny_model(tmp_path)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", offline)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    assert find_model("owner/known").graph == tmp_path / "model.onnx"
    with pytest.raises(InputError, match=r"could not be downloaded \(no route\)"):
        find_model("owner/new")


def test_passages_are_runs_of_whole_sentences():
    sentence = "word " * 25 + "end."
    assert passages(f"{sentence} {sentence}\n{sentence}") == [f"{sentence} {sentence}", sentence]
