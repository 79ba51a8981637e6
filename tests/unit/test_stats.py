"""The statistics, against published values, brute force and seeded simulations."""

import itertools
import random

import pytest

from helpers import CourseError, simulate_power
from helpers.lab.trials import stats
from helpers.lab.trials.stats import contrasts


def test_the_articles_figures():
    assert stats.wilson(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)
    assert stats.wilson(4, 10) == pytest.approx((0.1682, 0.6873), abs=1e-4)
    assert stats.fisher_exact(10, 10, 4, 10) == pytest.approx(0.010836, abs=1e-6)
    assert stats.sign_flip([1] * 6 + [0] * 4) == 2 / 64


def test_fisher_on_the_tea_tasting_table_and_on_equal_rates():
    assert stats.fisher_exact(3, 4, 1, 4) == pytest.approx(34 / 70)
    assert stats.fisher_exact(0, 5, 0, 9) == 1


@pytest.mark.parametrize(
    ("differences", "p"), [([], 1), ([0, 0], 1), ([1e-17] * 9, 1), ([1, 1, 1, 1, -1], 0.375), ([1, -1], 1)]
)
def test_sign_flip_on_small_cases(differences, p):
    assert stats.sign_flip(differences) == p


@pytest.mark.parametrize("count", [5, 9, 14])  # 14 distinct sizes are past the exact method
def test_sign_flip_matches_every_possible_flip(count):
    draw = random.Random(count)
    values = [draw.gauss(0.5, 1) for _ in range(count)]
    totals = map(sum, itertools.product(*((v, -v) for v in values)))
    exact = sum(abs(total) >= abs(sum(values)) - 1e-9 for total in totals) / 2**count
    assert stats.sign_flip(values) == pytest.approx(exact, abs=0.015 if count > 12 else 1e-9)


def test_holm_keeps_the_order_and_never_lowers_a_later_p():
    assert stats.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (3, 4.303), (4, 3.182), (10, 2.262), (41, 2.021)])
def test_mean_interval_uses_students_t(count, t):
    values = [count**0.5 * count**0.5] + [0] * (count - 1)  # mean 1, standard error 1
    assert stats.mean_interval(values) == pytest.approx((1 - t, 1 + t), abs=0.005)


def test_the_interval_leaves_out_zero_when_the_test_passes():
    assert stats.flip_interval([1] * 5 + [0] * 35)[0] == 0  # p = 0.0625, where a t interval leaves zero out
    draw, passed = random.Random(1), 0
    for _ in range(40):
        values = [draw.gauss(0.4, 1) for _ in range(25)]
        (low, high), p = stats.flip_interval(values), stats.sign_flip(values)
        passed += p < 0.05
        assert 0.04 < p < 0.06 or (p < 0.05) == (low > 0 or high < 0)
    assert 5 < passed < 35


def test_the_detectable_effect_is_found_about_four_times_in_five():
    draw = random.Random(2)
    effect = stats.detectable_effect([1, -1] * 20)
    found = sum(stats.sign_flip([draw.gauss(effect, 1) for _ in range(40)]) < 0.05 for _ in range(300))
    assert 0.72 < found / 300 < 0.9
    assert stats.detectable_effect([1, 0, 1, 0, 1]) is None
    assert stats.detectable_effect([0] * 40, rate=True) == 0.2  # silence does not mean perfect sensitivity


def alarms(chances, repeats, runs, inquiries=40):
    """The share of simulated experiments with a finding. `chances` gives one inquiry's, for each variant."""
    draw, count = random.Random(6), 0
    for _ in range(runs):
        scores = {}
        for unit in range(inquiries):
            for name, chance in enumerate(chances(draw)):
                outcomes = {repeat: float(draw.random() < chance) for repeat in range(repeats)}
                scores.setdefault(str(name), {})[unit] = outcomes
        count += any(contrast.found for contrast in contrasts(scores))
    return count / runs


def difficulty(draw):
    return draw.betavariate(0.31, 0.104)  # 75% correct; two runs disagree on 11%


@pytest.mark.parametrize("repeats", [1, 3, 5])
@pytest.mark.parametrize(
    "chances",
    [lambda draw: [difficulty(draw)] * 2, lambda draw: [difficulty(draw), difficulty(draw)]],
    ids=["identical", "equal on average, failing on different inquiries"],
)
def test_false_alarms_stay_under_five_percent(chances, repeats):
    assert alarms(chances, repeats, 1000) <= 0.05


def test_false_alarms_stay_under_five_percent_with_many_variants():
    assert alarms(lambda draw: [difficulty(draw) for _ in range(6)], 1, 500) <= 0.05


@pytest.mark.slow
def test_false_alarms_on_a_skewed_length_are_five_percent_within_simulation_error():
    draw = random.Random(3)
    runs = [[draw.lognormvariate(3, 1) - draw.lognormvariate(3, 1) for _ in range(40)] for _ in range(1000)]
    assert 0.03 < sum(stats.sign_flip(run) < 0.05 for run in runs) / 1000 < 0.065


def test_a_planted_gain_is_found():
    def chances(draw):
        chance = difficulty(draw)
        return chance, chance + (1 - chance) * 0.8

    assert alarms(chances, 1, 200, inquiries=80) > 0.9


def test_the_simulation_is_seeded_and_says_what_it_is():
    power = simulate_power([20, 240], gains=[0, 0.1])
    assert (
        power
        == simulate_power([20, 240], gains=[0, 0.1])
        != simulate_power([20, 240], gains=[0, 0.1], seed=1)
    )
    assert power.found[240][0] <= 0.05 and power.found[20][0.1] < 0.1 and power.found[240][0.1] > 0.9
    assert "not a language model" in str(power) and "not a language model" in power.chart().alt


@pytest.mark.parametrize("options", [{"gains": 10}, {"sizes": []}, {"sizes": 0}, {"disagreement": 0.9}])
def test_the_simulation_refuses_impossible_settings(options):
    with pytest.raises(CourseError, match=next(iter(options))):
        simulate_power(**options)
