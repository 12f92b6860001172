"""Fits the weights in builder/search/weights.py on every second question, and reports recall on both halves.

    python benchmarks/search_weights.py COLLECTION=QUESTIONS.jsonl[=SHARE] ...

The collections must be built already. A question is {"question", "gold": [document id]}, or {"question", "phrases"}
if the chunks that hold those phrases are what it needs. SHARE is the set's weight in the fit. In place of a file,
`quotes` makes questions of the collection's own words: a case in which BM25 is far better than vectors.
"""

import json
import random
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from builder import Builder
from builder.search import engine, ranking, weights
from builder.search.index.entries import decode_card
from builder.search.results import Options
from builder.search.scope import Scope
from builder.search.walk import DEPTH, WIDTH, walk
from builder.store.search import chunk_texts

ROUNDS, COLUMNS, SHRINKAGE = 3, 80, 4e-4
BLUR, TOLERATED, CALIBRATION = 0.4, 4.5, 0.03
QUOTES = 300
FIXED = "identifier"
"""No labelled set asks for records by their numbers, so this weight is not fitted."""
TABLES = (weights.START, weights.STEP, weights.STOP)
# Collections with no vectors use the same weights, so the fit sees some searches without them.
VARIANTS = [(Options(), 1, 1.0), (Options(channels=("lexical", "graph")), 4, 0.2)]


@dataclass
class Labelled:
    name: str
    scope: Scope
    questions: list[dict]
    share: float


def quotes(scope):
    """Seven of ten consecutive words from a chunk, taken at random."""
    dice, ids = random.Random(0), sorted(scope.chunks.ids(np.arange(scope.chunks.rows)).tolist())
    texts = chunk_texts(scope.view, ids)
    everything, questions = "\n".join(texts.values()), []
    while len(questions) < QUOTES:
        words = dice.choice(texts[dice.choice(ids)].split("\n")).split(" ")
        words = words[dice.randrange(len(words)) :][:10]
        if len(words) == 10 and everything.count(phrase := " ".join(words)) == 1:
            kept = (words[at] for at in sorted(dice.sample(range(10), 7)))
            questions.append({"question": " ".join(kept), "phrases": [phrase]})
    return questions


def needed(scope, pool, question):
    """For each thing that the question needs, which chunks of the pool hold it; and what counts as one result."""
    if "gold" in question:
        documents = np.array([decode_card(scope.chunks.payload(row)).document for row in pool.rows.tolist()])
        return [documents == gold for gold in question["gold"]], documents
    texts = chunk_texts(scope.view, pool.ids.tolist())
    return [
        np.array([phrase in texts[it] for it in pool.ids.tolist()], bool) for phrase in question["phrases"]
    ], pool.ids


def trace(scope, question, options):
    """One search's recall, and its walk as arrays over its best COLUMNS chunks."""
    text = engine.checked(question["question"])
    seeds = engine.seed(scope, *engine.read(scope, text, options), engine.embedding(scope, text, options)(), options)
    signals, chances = seeds.start()
    steps = walk(scope, seeds, chances)
    pool, mass = ranking.masses(scope, seeds, chances, steps)
    holders, results = needed(scope, pool, question)
    order = np.argsort(-mass, kind="stable")
    first = list(dict.fromkeys(results[order[:20]]))[:5]
    recall = np.mean([np.isin(results[held], first).any() for held in holders])
    if sum(len(step.anchors) for step in steps) < DEPTH * WIDTH:
        return recall, None
    targets = [int(np.where(held, mass + 1, 0).argmax()) for held in holders if held.any()]
    anchors = pool.places(np.array([anchor.trail[-1] for step in steps for anchor in step.anchors])).tolist()
    kept = np.array(list(dict.fromkeys([*targets, *anchors, *order.tolist()]))[:COLUMNS])
    present = np.arange(COLUMNS) < len(kept)
    kept = np.resize(kept, COLUMNS)
    rows = pool.rows[kept]

    def table(found, names, source, shape):
        columns = [np.broadcast_to(found.get(name, 0.0), shape)[..., source.places(rows)] for name in names]
        return np.stack(columns, axis=-1)

    def column(row):
        return int((rows == row).argmax())

    firsts = [anchor.trail for anchor in steps[0].anchors]
    return recall, [
        table(signals, weights.START, seeds.pool, len(seeds.pool)),
        present & (seeds.pool.places(rows) >= 0),
        [table(step.signals, weights.STEP, step.pool, step.pushed.shape) for step in steps],
        [[present & (s.pool.places(rows) >= 0) & ~np.isin(rows, it.trail) for it in s.anchors] for s in steps],
        [np.stack([step.stop_signals.get(name, np.zeros(WIDTH)) for name in weights.STOP], axis=-1) for step in steps],
        [column(trail[0]) for trail in firsts],
        [firsts.index(it.trail[:1]) * COLUMNS + column(it.trail[1]) for it in steps[1].anchors],
        (present & np.isin(kept, targets)) / len(holders),
        present & ~np.any(holders, axis=0)[kept],
    ]


def fit(traces, shares):
    """Repeats the walk differentiably, and lowers a smooth count of the chunks ranked ahead of each needed one.

    The cost levels off, so a wrong label cannot steer the fit. A little log-loss keeps the scores chances.
    """
    columns = (torch.tensor(np.array(column, np.float32)) for column in zip(*traces, strict=True))
    start, can_start, step, can_step, stop, firsts, seconds, targets, others = columns
    fitted = [torch.tensor(list(table.values()), requires_grad=True) for table in TABLES]
    optimiser = torch.optim.LBFGS(fitted, max_iter=100, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        chances = torch.softmax(start @ fitted[0] - 1e4 * (1 - can_start), -1)
        odds = torch.cat([step @ fitted[1] - 1e4 * (1 - can_step), (stop @ fitted[2])[..., None]], -1)
        moves = torch.softmax(odds, -1)[..., :-1]
        once = chances.gather(1, firsts.long())[..., None] * moves[:, 0]
        twice = once.flatten(1).gather(1, seconds.long())[..., None] * moves[:, 1]
        mass = torch.log(chances + once.sum(1) + twice.sum(1) + 1e-12)
        rivals = torch.logsumexp(mass - 1e3 * (1 - others), 1, keepdim=True)
        needs, places = targets.topk(4)
        own = mass.gather(1, places)
        ahead = (torch.sigmoid((mass[:, None] - own[..., None]) / BLUR) * others[:, None]).sum(-1)
        costs = ahead**4 / (ahead**4 + TOLERATED**4) + CALIBRATION * torch.nn.functional.softplus(rivals - own)
        total = (costs * needs).sum(1) @ torch.tensor(shares)
        total = total + SHRINKAGE * sum((part**2).sum() for part in fitted)
        total.backward()
        fitted[0].grad[list(weights.START).index(FIXED)] = 0
        return total

    optimiser.step(loss)
    for table, values in zip(TABLES, fitted, strict=True):
        table.update(zip(table, (round(value, 2) for value in values.tolist()), strict=True))
    return loss().item()


def gather(sets):
    traces, shares = [], []
    for labelled in sets:
        for options, stride, share in VARIANTS:
            questions = labelled.questions[:: 2 * stride]
            found = [arrays for it in questions if (arrays := trace(labelled.scope, it, options)[1])]
            traces += found
            shares += [labelled.share * share / len(questions)] * len(found)
    return traces, shares


def report(sets):
    for labelled in sets:
        recalls = 100 * np.array([trace(labelled.scope, it, Options())[0] for it in labelled.questions])
        print(f"{labelled.name}: Recall@5 {recalls[::2].mean():.1f} fitted, {recalls[1::2].mean():.1f} held out")


def main(arguments):
    with Builder() as builder, ExitStack() as opened:
        sets = []
        for name, path, *share in (argument.split("=") for argument in arguments):
            scope = Scope(*opened.enter_context(builder.collection(name, create=False).search.index.snapshot()), "")
            lines = [] if path == "quotes" else Path(path).read_text("utf-8").split("\n")
            questions = [json.loads(line) for line in lines if line] or quotes(scope)
            sets.append(Labelled(name, scope, questions, float(share[0]) if share else 1.0))
        for _ in range(ROUNDS):  # The weights decide which chunks push, so the walks are taken again.
            print(f"loss {fit(*gather(sets)):.3f}")
        report(sets)
    print(*TABLES, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
