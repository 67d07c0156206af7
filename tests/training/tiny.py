"""A tiny encoder, and an invented corpus in which the verb decides the relation."""

from itertools import product

import torch
from transformers import BertConfig, BertModel, BertTokenizer

NAMES, VERBS = ["alpha", "beta", "gamma", "delta", "kappa", "sigma"], ["binds", "ignores"]
PLACES = {"train": ["liver", "brain", "heart"], "test": ["kidney"]}
RECIPE = """
encoder = "{folder}/encoder"
encoder_rate = 3e-3
head_rate = 5e-3
embedding_rate = 5e-3
batch_pieces = 200
checkpoint_steps = 7
discriminator_steps = 3
dev_share = {dev_share}
{extra}
"""
CORPUS = '[corpora.{name}]\ntrain = ["train"]\nepochs = {epochs}\n'
PAIRED = CORPUS + 'head = "one"\n' + CORPUS.replace("{name}", "other") + 'head = "two"\n'


def write_corpus(path, places, related="binds"):
    documents = []
    for first, verb, second, place in product(NAMES, VERBS, NAMES, places):
        text = f"{first} {verb} {second} in the cells of the {place} ."
        start = len(first) + len(verb) + 2
        documents.append(
            f'<document id="{text}"><sentence text="{text}"><entity id="a" charOffset="0-{len(first)}"/>'
            f'<entity id="b" charOffset="{start}-{start + len(second)}"/>'
            + '<interaction e1="a" e2="b"/>' * (verb == related)
            + "</sentence></document>"
        )
    path.mkdir()
    (path / "corpus.xml").write_text(f"<corpus>{''.join(documents)}</corpus>")


def make_encoder_and_corpus(folder):
    for split, places in PLACES.items():
        write_corpus(folder / split, places)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "in", "the", "cells", "of", "##s"]
    words += [*NAMES, *VERBS, *PLACES["train"], *PLACES["test"]]
    BertTokenizer(vocab={word: id_ for id_, word in enumerate(words)}).save_pretrained(folder / "encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder / "encoder")
    return folder


def recipe(folder, extra="", epochs=6, corpus=CORPUS, dev_share=0.1):
    path = folder / "recipe.toml"
    path.write_text(
        RECIPE.format(folder=folder, extra=extra, dev_share=dev_share)
        + corpus.format(name="own", epochs=epochs)
    )
    return path
