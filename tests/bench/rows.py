"""What is compared with what, the targets, and how two results are checked to be equal."""

import filecmp
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import scipy.sparse

from corpora import Corpora
from jobs import Job, Jobs

Check = Callable[[Path, Path], bool]
TRANSFORM = "`CountVectorizer.transform`"


def same_bytes(ours: Path, theirs: Path) -> bool:
    return filecmp.cmp(ours / "matrix.npz", theirs / "matrix.npz", shallow=False)


def same_cells(ours: Path, theirs: Path) -> bool:
    """Where our dictionary is the longer one, it starts with theirs."""
    a, b = (scipy.sparse.load_npz(result / "matrix.npz") for result in (ours, theirs))
    a = a[:, :b.shape[1]]
    return bool(b.nnz and a.shape == b.shape and (a != b).nnz == 0)


def same_terms(ours: Path, theirs: Path) -> bool:
    lines = ours.read_bytes().splitlines()
    return [line for line in lines if not line.startswith(b"#")] == theirs.read_bytes().splitlines()


@dataclass
class Row:
    work: str
    job: Job
    against: str
    other: Job
    target: float | None = None
    check: Check | None = None


class Rows:
    """Each name in GROUPS is a method that yields rows."""

    GROUPS = ["text", "archive", "html", "russian", "chinese", "manager", "million", "categories",
              "jsonl", "single", "cold", "parallel", "memory", "vocab", "train", "classify"]

    def __init__(self, corpora: Corpora, jobs: Jobs, labelled: Path | None) -> None:
        self.corpora, self.jobs, self.labelled = corpora, jobs, labelled

    def profile(self, corpus: str = "text", dictionary: str = "words-50k.txt", *flags: str) -> Job:
        return self.jobs.docmill("profile", self.corpora[corpus], "-d", self.corpora[dictionary],
                                 *flags)

    def transform(self, mode: str, corpus: str = "text", dictionary: str = "words-50k.txt") -> Job:
        return self.jobs.baseline(mode, self.corpora[corpus], self.corpora[dictionary])

    def under_both_rules(self, work: str, corpus: str, dictionary: str,
                         target: float) -> Iterator[Row]:
        baseline = self.transform("transform", corpus, dictionary)
        yield Row(work, self.profile(corpus, dictionary), TRANSFORM, baseline, target)
        yield Row(f"{work}, `--tokens sklearn`",
                  self.profile(corpus, dictionary, "--tokens", "sklearn"), TRANSFORM, baseline,
                  check=same_cells)

    def text(self) -> Iterator[Row]:
        return self.under_both_rules("text", "text", "words-50k.txt", 40)

    def russian(self) -> Iterator[Row]:
        return self.under_both_rules("Russian", "russian", "russian.txt", 20)

    def chinese(self) -> Iterator[Row]:
        return self.under_both_rules("Chinese", "chinese", "chinese.txt", 20)

    def archive(self) -> Iterator[Row]:
        path, packed = self.corpora["text.tar.gz"], self.profile("text.tar.gz")
        yield Row("text as `.tar.gz`", packed, "`tar -xzO`",
                  self.jobs.make(["tar", "-xzOf", path], path), 2.5)
        yield Row("text as `.tar.gz`", packed, "loose files", self.profile(), check=same_bytes)

    def html(self) -> Iterator[Row]:
        yield Row("HTML", self.profile("html"), "lxml and CountVectorizer",
                  self.transform("transform-html", "html"), 35)

    def manager(self) -> Iterator[Row]:
        words = self.corpora["words-50k.txt"]
        for work, name in ("text", "text"), ("text as `.tar.gz`", "text.tar.gz"):
            corpus = self.corpora[name]
            for chunk, target in (self.jobs.best_chunk(corpus, words), 0.9), (1, None):
                remark = "their best" if target else "mostly round trips"
                yield Row(work, self.profile(name),
                          f"a manager and 3 workers, `--chunk {chunk}` ({remark})",
                          self.jobs.manager(corpus, words, chunk), target, same_bytes)

    def million(self) -> Iterator[Row]:
        yield Row("a million words", self.profile("text", "words-1m.txt"), "50,000 words",
                  self.profile(), 0.5, same_cells)
        yield Row("a million words and phrases", self.profile("text", "phrases-1m.txt"),
                  "50,000 words", self.profile(), check=same_cells)

    def categories(self) -> Iterator[Row]:
        yield Row("wildcards, phrases and categories", self.profile("text", "categories.csv"),
                  "50,000 words", self.profile(), 0.7)

    def jsonl(self) -> Iterator[Row]:
        yield Row("text as JSON Lines", self.profile("text.jsonl"), "loose files", self.profile(),
                  0.7, same_bytes)

    def single(self) -> Iterator[Row]:
        job = self.jobs.docmill("profile", self.corpora["text"], "-d",
                                self.corpora["words-50k.txt"], ranks=0)
        yield Row("text, one process", job, "`mpirun -n 5`", self.profile(), check=same_bytes)

    def cold(self) -> Iterator[Row]:
        job = self.jobs.docmill("profile", self.corpora["text"], "-d",
                                self.corpora["words-50k.txt"], cold=True)
        yield Row("text, cold cache", job, "warm cache", self.profile(), check=same_bytes)

    def parallel(self) -> Iterator[Row]:
        yield Row("text", self.profile(), "CountVectorizer on all cores",
                  self.transform("transform-parallel"))

    def memory(self) -> Iterator[Row]:
        yield Row("a sixteenth of the text", self.profile("text-small"), "all of it",
                  self.profile())

    def vocab(self) -> Iterator[Row]:
        corpus = self.corpora["text"]
        fit = self.jobs.baseline("fit", corpus)
        yield Row("`vocab`", self.jobs.docmill("vocab", corpus), "`CountVectorizer.fit`", fit, 15)
        yield Row("`vocab --tokens sklearn`",
                  self.jobs.docmill("vocab", corpus, "--tokens", "sklearn"),
                  "`CountVectorizer.fit`", fit, check=same_terms)

    def training(self) -> Job:
        return self.jobs.docmill("train", self.labelled or self.corpora["subjects"],
                                 "--include", "*")

    def train(self) -> Iterator[Row]:
        job = self.training()
        yield Row(f"`train` on `{job.corpus.name}`", job, "TfidfVectorizer and LinearSVC",
                  self.jobs.baseline("train", job.corpus), 2)

    def classify(self) -> Iterator[Row]:
        training, model = self.training(), self.jobs.scratch / "model"
        training.run()
        if not training.failure:
            training.out.rename(model)
        training.forget()
        yield Row(f"`classify`, trained on `{training.corpus.name}`",
                  self.jobs.docmill("classify", self.corpora["text"], "-m", model), "`profile`",
                  self.profile(), 0.5)
