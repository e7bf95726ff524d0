"""Real ONNX models, small enough to write out here, so that `hybrid` is tested with no network."""

import json
from pathlib import Path

import numpy as np

# Words of one group mean the same to the model; it knows no others.
TOPICS = (
    ("weather", "forecast", "rain", "umbrella"),
    ("invoice", "invoices", "bill", "receipt"),
    ("email", "mail", "letter"),
    ("python", "django", "flask"),
)

_FLOAT, _INT64, _INTS, _EXTERNAL = 1, 7, 7, 1


def tiny_model(folder: Path, topics=TOPICS, weights_file=None) -> str:
    """An embedding model with one dimension for each topic. Returns what to set `model` to."""
    words = [word for topic in topics for word in topic]
    table = np.zeros((len(words) + 1, len(topics)))
    table[1:] = np.eye(len(topics)).repeat([len(topic) for topic in topics], axis=0)
    return _write(folder, words, table, [_node("Gather", ["table", "input_ids"], "output")], weights_file)


def tiny_reranker(folder: Path, logits: dict[str, float]) -> str:
    """A cross-encoder whose logit is the sum of those of the words in the query and the text."""
    over_tokens = _message((1, "axes"), (8, 1), (20, _INTS))
    nodes = [
        _node("Gather", ["table", "input_ids"], "each"),
        _node("ReduceSum", ["each"], "output", over_tokens),
    ]
    return _write(folder, list(logits), np.array([0.0, *logits.values()]), nodes)


def _write(folder, words, table, nodes, weights_file=None):
    folder.mkdir(parents=True, exist_ok=True)
    data = [(9, table.astype("<f4").tobytes())]
    if weights_file:
        (folder / weights_file).write_bytes(data[0][1])
        data = [(13, _message((1, "location"), (2, weights_file))), (14, _EXTERNAL)]
    tensor = _message(*((1, size) for size in table.shape), (2, _FLOAT), (8, "table"), *data)
    graph = _message(
        *((1, node) for node in nodes),
        (2, "tiny"),
        (5, tensor),
        (11, _value("input_ids", _INT64)),
        (12, _value("output", _FLOAT)),
    )
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *words])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "model.onnx").write_bytes(_message((1, 7), (7, graph), (8, _message((2, 11)))))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


def _node(operator, inputs, output, *attributes):
    return _message(
        *((1, name) for name in inputs), (2, output), (4, operator), *((5, each) for each in attributes)
    )


def _value(name, element_type):
    return _message((1, name), (2, _message((1, _message((1, element_type))))))


def _message(*fields):
    """Protocol Buffers wire format; the field numbers are those of onnx.proto."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
