from dataclasses import replace

import numpy as np
import pytest
from random_tables import random_table

from diav.core.rule import Rule
from diav.learn.encoding import Encoding
from diav.learn.genes import GenePool


@pytest.mark.parametrize("seed", range(6))
def test_bitsets_weigh_what_the_worded_tests_cover(seed):
    examples = random_table(seed, 150).labelled()
    examples = replace(examples, counts=np.random.default_rng(seed).integers(1, 40, len(examples)) * 1.0)
    pool = GenePool(Encoding.of(examples), seed)
    wanted = pool.of_class(int(examples.labels.data[0]))
    for _ in range(30):
        for gene in pool.term(wanted, pool.everything ^ wanted):
            for variant in (gene, pool.opposite(gene), pool.mutated(pool.mutated(gene))):
                if variant.levels:
                    covered = Rule(tuple(pool.conditions(variant))).covers(examples)
                    assert pool.weight(variant.rows) == examples.counts[covered].sum()


def test_fractional_weights_keep_their_shares():
    examples = random_table(1, 150).labelled()
    examples = replace(examples, weights=np.random.default_rng(0).random(len(examples)))
    pool = GenePool(Encoding.of(examples), 0)
    found = np.array([pool.weight(pool.of_class(code)) for code in range(len(examples.classes))])
    assert found / found.sum() == pytest.approx(examples.class_weights() / examples.weights.sum(), abs=1e-5)
