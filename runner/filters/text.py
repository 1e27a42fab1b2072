"""Turning text into sparse rows of words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from runner.datasets.header import Header, predictor
from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.base import Fitted, Mapping, RangeFilter
from runner.schemes.declaration import Scheme, option
from runner.words import count, unused_name


class Tokenizer(Scheme):
    family = "tokenizer"

    def tokens(self, text: str) -> Iterable[str]:
        raise NotImplementedError


class WordTokenizer(Tokenizer):
    """A word is a run of characters between delimiters."""

    kind = "words"
    method = "words"
    weka = r"""weka.core.tokenizers.WordTokenizer -delimiters " \r\n\t.,;:\'\"()?!" """.strip()

    delimiters: str = option(" \r\n\t.,;:'\"()?!", "-delimiters", "The characters between words.", min_length=1)

    def tokens(self, text: str) -> Iterable[str]:
        first = self.delimiters[0]
        return filter(None, text.translate(_to_first(self.delimiters)).split(first))


@cache
def _to_first(delimiters: str) -> dict[int, int]:
    return str.maketrans(delimiters, delimiters[0] * len(delimiters))


class NGramTokenizer(WordTokenizer):
    """Runs of neighbouring words, joined by spaces."""

    kind = "n_grams"
    method = "word n-grams"
    always_described = ("longest", "shortest")
    weka = r"""weka.core.tokenizers.NGramTokenizer -max 3 -min 1 -delimiters " \r\n\t.,;:\'\"()?!" """.strip()

    longest: int = option(3, "-max", "The most words in a run.", gt=0)
    shortest: int = option(1, "-min", "The fewest words in a run.", gt=0)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.shortest > self.longest:
            raise ValueError("shortest is more than longest")
        return self

    def tokens(self, text: str) -> Iterator[str]:
        words = list(super().tokens(text))
        for length in range(self.shortest, min(self.longest, len(words)) + 1):
            yield from map(" ".join, zip(*(words[start:] for start in range(length)), strict=False))


class AlphabeticTokenizer(Tokenizer):
    """A word is a run of the letters a to z and A to Z."""

    kind = "alphabetic"
    method = "runs of letters"
    weka = "weka.core.tokenizers.AlphabeticTokenizer"

    def tokens(self, text: str) -> Iterable[str]:
        return re.findall("[A-Za-z]+", text)


class Counts(NamedTuple):
    words: list[str]
    rows: Any
    """A ``csr_array``, with how often each row has each of the words."""


@dataclass
class WordVectors(Mapping):
    settings: "StringToWordVector"
    header: Header
    texts: list[int]
    """The positions, among a table's ``texts``, of those that become words."""
    words: list[str]
    rarities: np.ndarray
    """The logarithm of the inverse share of the training rows that have each word."""
    length: float = 0.0
    """What each row's Euclidean length is scaled to, unless it is 0."""

    def apply(self, rows: Table) -> Table:
        return self.joined(rows, self.values(self.settings.count_words(rows, self.texts)))

    def values(self, counts: Counts) -> Any:
        """The cells of our words, before their length is scaled."""
        from scipy.sparse import csr_array

        position = dict(zip(self.words, range(len(self.words)), strict=True))
        columns = np.array([position.get(word, -1) for word in counts.words], np.int32)[counts.rows.indices]
        known = columns >= 0
        cells = counts.rows.data[known] if self.settings.counts else np.ones(known.sum())
        if self.settings.log_counts:
            cells = np.log(cells + 1)
        if self.settings.idf:
            cells = cells * self.rarities[columns[known]]
        starts = np.concatenate([[0], known.cumsum()])[counts.rows.indptr].astype(np.int32)
        values = csr_array((cells, columns[known], starts), (len(starts) - 1, len(self.words)))
        values.eliminate_zeros()
        return values.tocsc().tocsr()  # the quickest way to sort each row's words

    def joined(self, rows: Table, values: Any) -> Table:
        """The rows' other attributes, and then the words."""
        from scipy import sparse

        if self.length:
            values.data = values.data * self.length / np.repeat(_lengths(values), np.diff(values.indptr))
        X = sparse.hstack([sparse.csr_array(rows.X), values], format="csr") if rows.X.shape[1] else values
        texts = tuple(text for at, text in enumerate(rows.texts) if at not in self.texts)
        return replace(rows, header=self.header, X=X, texts=texts)


def _lengths(values: Any) -> np.ndarray:
    return np.sqrt(values.power(2) @ np.ones(values.shape[1]))


class StringToWordVector(RangeFilter):
    """Replaces string attributes by a numeric attribute for each frequent word of the training rows.

    All the strings share one vocabulary. Other words are ignored. The rows become sparse.
    """

    kind = "string_to_word_vector"
    method = "a bag of words"
    always_described = ("n_words",)
    weka = (
        "weka.filters.unsupervised.attribute.StringToWordVector -R first-last [-V] [-P] -W 1000 -prune-rate -1.0 "
        "[-C] [-T] [-I] -N 0 [-L] -stemmer weka.core.stemmers.NullStemmer "
        "-stopwords-handler weka.core.stopwords.Null -M 1 [-O] -tokenizer weka.core.tokenizers.WordTokenizer"
    )
    weka_unquoted = ()
    handles = frozenset({"weights", "text"})

    n_words: int = option(1000, "-W", "The most frequent words to keep of each class. Ties are kept too.", gt=0)
    min_count: int = option(1, "-M", "The fewest occurrences of a word in a class that keeps it.", gt=0)
    per_class: bool = option(True, "-O", "Whether `n_words` and `min_count` hold for each class, or for all rows.")
    lowercase: bool = option(False, "-L", "Make the words lower case.")
    counts: bool = option(False, "-C", "Give a word's count, and not 1 for its presence.")
    log_counts: bool = option(False, "-T", "Then take ln(1 + value).")
    idf: bool = option(False, "-I", "Then multiply by ln(rows / rows with the word, in the classes that keep it).")
    normalize: Literal["none", "all"] = option(
        "none",
        "-N",
        "The rows to scale, at last, to the mean Euclidean length of the training rows. Weka's `-N 2` scales all too.",
        words={"0": "none", "1": "all", "2": "all"},
    )
    prefix: str = option("", "-P", "What the new attributes' names start with.")
    tokenizer: Tokenizer = option(WordTokenizer(), "-tokenizer", "How a text is split.")

    def title(self) -> str:
        return "StringToWordVector"

    def fit(self, table: Table, seed: int) -> Fitted:
        old, chosen = table.header, self.chosen(table.header)
        texts = [at for at, position in enumerate(old.text_positions) if position in chosen]
        if not texts:
            raise InputError(
                "StringToWordVector finds no string attribute among its attributes; if a column of the dataset holds "
                'text, say so there: string = ["…"]'
            )
        counts = self.count_words(table, texts)
        words, n_documents = self._vocabulary(counts, table)
        others = [column for j, column in enumerate(old.columns) if j not in chosen or j not in old.text_positions]
        taken = {column.name for column in others}
        names = [self.prefix + word for word in words]
        names = [unused_name(name, taken.union(names)) if name in taken else name for name in names]
        columns = (*others, *map(predictor, names))
        mapping = WordVectors(
            summary=f"StringToWordVector keeps {len(words):,} of the {count(len(counts.words), 'word')} in training.",
            settings=self,
            header=replace(old, columns=columns, class_index=others.index(old.target), sparse=True),
            texts=texts,
            words=words,
            rarities=np.log(len(table) / n_documents),
        )
        values = mapping.values(counts)
        if self.normalize != "none":
            mapping.length = float(_lengths(values).cumsum()[-1] / len(table))
        return Fitted([mapping], mapping.joined(table, values))

    def count_words(self, rows: Table, texts: list[int]) -> Counts:
        import pandas as pd
        from scipy.sparse import csr_array

        tokens: list[str] = []
        starts, split = [0], self.tokenizer.tokens
        for cells in zip(*(rows.texts[at] for at in texts), strict=True):
            for cell in filter(None, cells):
                tokens += split(cell)
            starts.append(len(tokens))
        numbers, words = pd.factorize(np.fromiter(tokens, object, len(tokens)))
        if self.lowercase:
            merged, words = pd.factorize(np.fromiter(map(str.lower, words), object, len(words)))
            numbers = merged[numbers]
        by_word = csr_array((np.ones(len(tokens)), numbers, starts), (len(rows), len(words))).tocsc()
        by_word.sum_duplicates()
        return Counts(words.tolist(), by_word.tocsr())

    def _vocabulary(self, counts: Counts, table: Table) -> tuple[list[str], np.ndarray]:
        """Each class's new words in Java's order of strings, and the number of rows that have each word."""
        classes = table.y if self.per_class and table.n_classes else np.zeros(len(table), np.int32)
        n_words, kept = len(counts.words), []
        n_documents = np.zeros(n_words, np.int64)
        for label in np.unique(classes):
            rows = counts.rows[classes == label]
            occurrences = np.bincount(rows.indices, rows.data, n_words)
            least = np.partition(occurrences, -self.n_words)[-self.n_words] if n_words >= self.n_words else 0
            frequent = occurrences >= max(least, self.min_count)
            new = np.flatnonzero(frequent & (n_documents == 0)).tolist()
            kept += sorted(new, key=lambda word: counts.words[word].encode("utf-16-be", "surrogatepass"))
            n_documents += frequent * np.bincount(rows.indices, minlength=n_words)
        return [counts.words[word] for word in kept], n_documents[kept]
