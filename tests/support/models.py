"""Small models, so that tests run the real loading paths with no download."""

import numpy as np

# Words of one group get nearly the same vector.
SYNONYMS = [["login", "authenticate", "signin"], ["delete", "erase", "remove"], ["invoice", "bill"]]
WORDS = "user session cache retry request parse total order price send queue socket close open config"


def build_model(folder, dimensions=64, seed=0):
    from model2vec import StaticModel

    StaticModel(*_vocabulary(dimensions, seed), normalize=True).save_pretrained(folder)
    return folder


def build_refiner(folder):
    """A transformer with no layers: each token has one vector, whatever is around it."""
    from onnx import TensorProto, helper, numpy_helper, save
    from tokenizers import processors

    vectors, tokenizer = _vocabulary(32, seed=7, marks=["[CLS]", "[SEP]"])
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "refiner",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, None]) for name in ("input_ids", "attention_mask")],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [1, None, 32])],
        [numpy_helper.from_array(vectors, "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    save(model, folder / "onnx/model_quantized.onnx")
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def _vocabulary(dimensions, seed, marks=()):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    random = np.random.default_rng(seed)
    vectors = {word: random.normal(size=dimensions) for word in ["[UNK]", *marks, *WORDS.split()]}
    for group in SYNONYMS:
        centre = random.normal(size=dimensions)
        vectors |= {word: centre + 0.1 * random.normal(size=dimensions) for word in group}
    tokenizer = Tokenizer(models.WordPiece({word: number for number, word in enumerate(vectors)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return np.array(list(vectors.values()), np.float32), tokenizer
