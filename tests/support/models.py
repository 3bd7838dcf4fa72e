"""A small Model2Vec model, so that tests run the real loading path with no download."""

import numpy as np

# Words of one group get nearly the same vector.
SYNONYMS = [["login", "authenticate", "signin"], ["delete", "erase", "remove"], ["invoice", "bill"]]
WORDS = "user session cache retry request parse total order price send queue socket close open config"


def build_model(folder, dimensions=64, seed=0):
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    random = np.random.default_rng(seed)
    vectors = {word: random.normal(size=dimensions) for word in ["[UNK]", *WORDS.split()]}
    for group in SYNONYMS:
        centre = random.normal(size=dimensions)
        vectors |= {word: centre + 0.1 * random.normal(size=dimensions) for word in group}
    tokenizer = Tokenizer(models.WordPiece({word: number for number, word in enumerate(vectors)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    StaticModel(np.array(list(vectors.values()), np.float32), tokenizer, normalize=True).save_pretrained(folder)
    return folder
