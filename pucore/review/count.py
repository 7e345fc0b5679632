"""How many of the unlabeled rows are positive: the stratified estimate and its interval."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, expit

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.history import NO, UNSURE, YES
from pucore.review.reviewer_errors import (
    allows_for_misses,
    first_answers,
    scaled_rate,
    true_per_found,
)
from pucore.review.sampling import ReviewSample
from pucore.review.sampling_frames import Design
from pucore.review.view import Review

_LARGEST_SIZE = 1e8  # older versions of SciPy find no quantile far beyond it
_FEWEST_CHECKS = 10  # for an estimate: one in each stratum


@dataclass(frozen=True, eq=False)
class Strata:
    """For each stratum: its ``share`` of the rows, its ``size``, and its sample's counts."""

    share: Array
    size: Array
    checked: Array
    found: Array

    def rate(self) -> Interval:
        """The share of all rows that is positive, with Jeffreys' interval at the effective size.

        The variance counts half a positive and half a negative more, spread over the strata, since
        it would otherwise be zero in a stratum where all verdicts agree. The interval allows for
        anything in a stratum with no verdict, and the estimate takes it to be like its neighbours.
        """
        seen = np.flatnonzero(self.checked)
        unseen = 1 - (reached := self.share[seen].sum())
        share, n, found = self.share[seen] / reached, self.checked[seen], self.found[seen]
        smooth = (found + 0.5 / len(n)) / (n + 1 / len(n))
        left = np.maximum(1 - n / self.size[seen], 1e-9)
        variance = np.sum(share**2 * left * smooth * (1 - smooth) / np.maximum(n - 1, 0.5))
        size, rate = (share @ smooth) * (1 - share @ smooth) / variance, share @ (found / n)
        size = min(size, _LARGEST_SIZE)
        ends = betaincinv(rate * size + 0.5, (1 - rate) * size + 0.5, [LEVEL / 2, 1 - LEVEL / 2])
        estimate = self.share @ np.interp(np.arange(len(self.share)), seen, found / n)
        low, high = reached * min(ends[0], rate), reached * max(ends[1], rate) + unseen
        return Interval(float(estimate), float(low), float(high))


def _design_shares(review: Review) -> dict[Design, float]:
    """The weight of each design that has random verdicts.

    A design and its top-ups make one sample of the table. Several such samples are averaged by
    their numbers of verdicts, leaving out any that would widen the interval by lacking many rows.
    """
    verdicts = Counter(c.design for c in review.random + review.random_departed if c.design)
    named, parents = {d.name: d for d in verdicts}, {design.parent for design in verdicts}
    samples = [[design] for design in verdicts if design.name not in parents]
    for designs in samples:
        while designs[-1].parent in named:
            designs.append(named[designs[-1].parent])
    samples.sort(key=lambda designs: -sum(design.covers for design in designs))
    sizes = np.array([sum(verdicts[design] for design in designs) for designs in samples])
    lacking = [1 - sum(design.covers for design in designs) for designs in samples]
    widths = np.cumsum(sizes * lacking) / np.cumsum(sizes) + np.cumsum(sizes) ** -0.5
    sizes[1 + np.argmin(widths) :] = 0
    shares = dict.fromkeys(verdicts, 0.0)
    for designs, size in zip(samples, sizes / sizes.sum(), strict=True):
        shares |= {design: shares[design] + size for design in designs}
    return shares


def strata_of(review: Review, within: Array | None = None) -> tuple[Strata, Array]:
    """The strata of the random verdicts, and the stratum of each of ``review.random``.

    Only the positives ``within`` the marked rows count as found.
    """
    designs, departed = _design_shares(review), review.random_departed
    sizes = [np.array(design.sizes) for design in designs]
    first = dict(zip(designs, np.cumsum([0, *map(len, sizes)]).tolist(), strict=False))
    index = np.array([first[c.design] + c.stratum for c in review.random + departed if c.design])
    found = [c.answer == YES and (within is None or within[c.row]) for c in review.random]
    found += [check.answer == YES and within is None for check in departed]
    parts = zip(sizes, designs.items(), strict=True)
    share = np.concatenate([size / size.sum() * d.holds * weight for size, (d, weight) in parts])
    counts = (np.bincount(index, weights, len(share)) for weights in (None, found))
    return Strata(share / share.sum(), np.concatenate(sizes), *counts), index[: len(review.random)]


def unsampled_rows(review: Review) -> int:
    """How many unlabeled rows came after the random sample, and have had no top-up yet."""
    if not review.random:
        return 0
    covered = sum(design.covers * weight for design, weight in _design_shares(review).items())
    return round((1 - covered) * review.unlabeled.sum())


def too_early(review: Review) -> bool:
    """Whether the random checks are too few for an estimate, though they give an interval."""
    return review.n_random < min(_FEWEST_CHECKS, review.unlabeled.sum() / 5)


def design_weights(review: Review) -> Array:
    """The number of unlabeled rows that each row stands for: 0 outside the random sample."""
    if not review.random:
        return np.zeros(len(review.labeled))
    strata, index = strata_of(review)
    rows = [check.row for check in review.random]
    weights = np.bincount(rows, strata.share[index] / strata.checked[index], len(review.labeled))
    return weights * review.unlabeled.sum() / weights.sum()


def hidden_count(review: Review, within: Array | None = None) -> Interval | None:
    """The positives among the unlabeled rows, checked or not, at 95%; None with no random verdict.

    Chosen rows are no sample, but what they show is known, so they bound the count. The interval
    holds both readings of the disputed rows and of many unsure ones, and allows for the misses that
    second opinions gauge. ``within`` marks a group of rows to count in; reviewers are taken to err
    alike in every group.
    """
    if not review.random:
        return None

    def count(read: Review) -> Interval:
        return _over_disputes(read, lambda r: _bounded(_sample_count(r, within), r, within))

    if not (unsure := many_unsure(review)):
        return count(review)
    readings = [count(review.supposing(dict.fromkeys(unsure, a))) for a in (UNSURE, NO, YES)]
    low, high = min(c.low for c in readings), max(c.high for c in readings)
    return Interval(readings[0].estimate, low, high)


def many_unsure(review: Review) -> list[int]:
    """The random rows that got only "unsure", if they are too many to treat like the rest."""
    drawn = {check.row for check in review.checks if check.design and check.answer == UNSURE}
    rows = sorted(row for row in drawn if not review.checked[row])
    return rows if more_than_a_few(review, len(rows)) else []


def more_than_a_few(review: Review, rows: int) -> bool:
    return rows > max(review.n_random / 20, 2)


def still_hidden(review: Review, count: Interval) -> Interval:
    """The count without the positives that checks have found."""
    return Interval(*(end - review.n_found for end in (count.estimate, count.low, count.high)))


def positives_checked(review: Review) -> float:
    """The positives that the count places among the checked rows: those found, and those missed."""
    return review.n_found * _over_disputes(review, _adjustment).estimate


def _adjustment(review: Review) -> Interval:
    if not allows_for_misses(review):
        return Interval(1.0, 1.0, 1.0)
    return true_per_found(review, design_weights(review))


def _over_disputes(review: Review, count: Callable[[Review], Interval]) -> Interval:
    """The interval from every disputed row being negative to every one being positive.

    A second reviewer's yes may be a slip, so the estimate scales it up to the noes that were
    not checked again only once it is settled.
    """
    if not review.disputed:
        return count(review)
    fewest, most = (count(review.supposing(dict.fromkeys(review.disputed, a))) for a in (NO, YES))
    likely = most
    if allows_for_misses(review):
        firsts = first_answers(review)
        likely = count(review.supposing({row: firsts.get(row, YES) for row in review.disputed}))
    return Interval((fewest.estimate + likely.estimate) / 2, fewest.low, most.high)


def possible_counts(review: Review, within: Array | None = None) -> tuple[int, int]:
    """The fewest and the most hidden positives that the verdicts allow, random or chosen."""
    verdicts = review.verdicts[review.unlabeled if within is None else review.unlabeled & within]
    return int(np.sum(verdicts == 1)), int(np.sum(verdicts != 0))


def _bounded(count: Interval, review: Review, within: Array | None = None) -> Interval:
    fewest, most = possible_counts(review, within)
    if allows_for_misses(review):  # even a row with a no may then be positive
        most = int(np.sum(review.unlabeled if within is None else review.unlabeled & within))
    return Interval(*np.clip([count.estimate, count.low, count.high], fewest, most).tolist())


def _sample_count(review: Review, within: Array | None = None) -> Interval:
    """The positives among the rows that could be drawn, less those that are no longer hidden.

    Rows that came later may hold anything, and for the estimate are taken to be like the rest.
    """
    rate, shares = strata_of(review, within)[0].rate(), _design_shares(review)
    if allows_for_misses(review):
        rate = scaled_rate(rate, _adjustment(review))
    figures = np.array([(d.holds, d.covers, d.no_longer_hidden) for d in shares])
    holds, covers, left = np.array(list(shares.values())) @ figures
    if within is not None and left:
        finds = review.labeled & review.checked
        left *= within[finds].mean() if finds.any() else 0
    later = 1 - covers
    ends = rate.estimate * (holds + later), rate.low * holds, rate.high * holds + later
    return _as_count(Interval(*(max(end - left, 0) for end in ends)), review.unlabeled.sum())


def count_history(review: Review, points: int = 40) -> dict[int, Interval]:
    """The count after none, all and up to ``points`` other numbers of the random verdicts.

    Along the way, the estimate is NaN while it is too early for one.
    """
    checks = [replace(check, carried=False) for check in review.sampled]
    chosen = replace(review, checks=tuple(c for c in review.checks if c.carried or not c.design))
    history = {0: Interval(math.nan, *possible_counts(chosen))}
    for n in np.unique(np.linspace(0, len(checks), points + 1).round()).astype(int).tolist()[1:-1]:
        departed = review.departed[: len(review.departed) * n // len(checks)]
        part = replace(review, checks=tuple(checks[:n]), departed=departed)
        count = _bounded(_over_disputes(part, _sample_count), chosen)
        history[n] = replace(count, estimate=math.nan) if too_early(part) else count
    return history | ({review.n_random: last} if (last := hidden_count(review)) else {})


def _as_count(rate: Interval, rows: int) -> Interval:
    low, high = math.floor(rate.low * rows + 1e-9), math.ceil(rate.high * rows - 1e-9)
    return Interval(float(rate.estimate * rows), float(low), float(high))


def forecast(sample: ReviewSample, checks: int, hidden: float) -> Interval:
    """The interval to expect from this many ``checks`` in all, if ``hidden`` rows are positive.

    It assumes that those resemble the labeled rows. Where they do not, it will be wider.
    """
    sizes = np.array(sample.order.sizes)
    sizes = np.ceil(sizes * sample.earlier.unlabeled.sum() / sizes.sum()).astype(int)
    resemblance = np.array(sample.order.resemblance)
    log_odds = np.log(resemblance + 1e-3 * resemblance.max() + 1e-12)
    chance = expit(log_odds + shift_to_sum(np.repeat(log_odds, sizes), hidden))
    turns = np.arange(sizes.max() + 1)
    drawn = np.minimum(sizes, turns[:, None]).sum(axis=1)
    checked = np.minimum(sizes, np.interp(checks, drawn, turns))
    rate = Strata(sizes / sizes.sum(), sizes, checked, chance * checked).rate()
    return _bounded(_as_count(rate, sizes.sum()), sample.earlier)
