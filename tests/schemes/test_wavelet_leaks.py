"""Wave's signatures look like uniform words of their weight: the tables, the law of the two
statistics that could differ, that law under detuned proposals, and the positions."""

import functools
import math

import numpy as np
import pytest
from schemes.driver import Buffer
from schemes.wavelet_api import FASTEST, Wavelet
from schemes.wavelet_laws import PRECISE, Laws
from schemes.wavelet_model import SETS, Trapdoor, unsliced, words
from scipy import stats

SIGMAS = 4
COUNTS = {"toy": 2000, "wavelet": 1000, "wave-822": 1000}
# A quarter of a standard deviation at full size. A small Omega keeps the attempts few.
DETUNINGS = {
    "toy": {"cut": 16, "shift_t": 1, "shift_j": 0.7},
    "wavelet": {"cut": 24, "shift_t": 8, "shift_j": 3},
}


def sizes(*names):
    return ["toy", *(pytest.param(name, marks=pytest.mark.slow) for name in names)]


def host(set_name, **detuning):
    return Wavelet("ref" if set_name == "toy" else FASTEST, set_name, **detuning)


@functools.cache
def laws_of(set_name):
    with PRECISE():
        return Laws(SETS[set_name])


def accepts(code, drawn, *place):
    return code.holds(
        ("accepts_t", "accepts_z")[len(place) - 1], *place, drawn.to_bytes(16, "little")
    )


def is_entry(code, entry, *place):
    return accepts(code, entry - 1, *place) and not accepts(code, entry, *place)


@pytest.mark.parametrize("set_name", sizes("wavelet", "wave-822", "wave-1249", "wave-1644"))
def test_acceptance_is_the_ratio_of_wanted_to_proposed_to_128_bits(set_name):
    code, laws = host(set_name), laws_of(set_name)
    with PRECISE():
        every_t = laws.every_t
        v_law, u_laws = (
            code.library.table("law_of_v", np.uint16, 5),
            code.library.table("laws_of_u", np.uint16, len(every_t), 4),
        )
        assert v_law[:3].tolist() == [laws.v_bias, every_t[0], every_t[-1]]
        expected = [[laws.u_bias(t), min(laws.omega(t)), max(laws.omega(t))] for t in every_t]
        assert u_laws[:, :3].tolist() == expected
        for t, entry in laws.v_table().items():
            assert is_entry(code, entry, t), t

        # At full size, seven values of t: among them those that reach furthest in z, and so in j.
        some_t = {*every_t[:: len(every_t) // 5], every_t[-1], every_t[u_laws[:, 2].argmax()]}
        for t in every_t if set_name == "toy" else some_t:
            for z, entry in laws.u_table(t).items():
                assert is_entry(code, entry, t, z), (t, z)


@pytest.mark.ci
@pytest.mark.parametrize(
    ("place", "chance"),
    [
        *zip([(2200,), (2356,), (2500,)], [0.7635149, 0.9999896, 0.8277056], strict=True),
        *zip([(2200, 5), (2200, 15), (2200, 30)], [0.9185001, 0.9886171, 0.9636006], strict=True),
        *zip([(2356, 5), (2356, 15), (2356, 30)], [0.9803976, 1.0000000, 0.9412902], strict=True),
        *zip([(2500, 5), (2500, 15), (2500, 30)], [0.9992719, 0.9864832, 0.9139212], strict=True),
    ],
)
def test_wavelets_acceptance_has_the_known_values(place, chance):
    code = host("wavelet")
    assert accepts(code, int((chance - 5e-8) * 2**128), *place)
    assert not accepts(code, min(int((chance + 5e-8) * 2**128), 2**128 - 1), *place)


@functools.cache
def sample(set_name, spoiled_by=None, detuned=False):
    """The whole words of many signatures, and the trapdoor."""
    code, p = host(set_name, **DETUNINGS[set_name] if detuned else {}), SETS[set_name]
    pk, sk = code.keys()
    expanded = code.expanded(sk)
    key, loaded = code.kept(expanded), code.kept(code.loaded(pk))
    if spoiled_by:
        code.library[spoiled_by] = 1
    found = []
    for message in (b"%d" % i for i in range(COUNTS[set_name])):
        long_sig = code.lengthened(code.signed(message, key), message, loaded)
        e = Buffer(bytes(16 * (words(p.n) + 1)))
        assert code.call("read_signature", e, p.n, bytes(8), long_sig, len(long_sig))
        found.append(e.data[:-16])
    return unsliced(b"".join(found), p.n), Trapdoor(p, expanded)


def sigmas(chi_square, freedom):
    return stats.norm.isf(stats.chi2.sf(chi_square, freedom))


def departures(values, chances):
    """From a law, in standard deviations: by chi-square, and of the mean."""
    support = np.arange(len(chances))
    mean = chances @ support
    error = math.sqrt(chances @ (support - mean) ** 2 / len(values))
    seen, expected = np.bincount(values, minlength=len(chances)), chances * len(values)
    cells = np.where(expected < 5, 0, support + 1)  # the rare ones are pooled
    seen, expected = (np.bincount(cells, each)[np.unique(cells)] for each in (seen, expected))
    chi_square = ((seen - expected) ** 2 / expected).sum()
    return sigmas(chi_square, len(seen) - 1), abs(values.mean() - mean) / error


def law_scores(set_name, **manner):
    """The worse departure of t, and of z, which determines the count of pairs with one zero."""
    (e, trapdoor), laws = sample(set_name, **manner), laws_of(set_name)
    left, right = trapdoor.halves(e)
    t = np.count_nonzero(trapdoor.u_and_v(e)[1], axis=1)
    z = ((left == 0) & (right == 0)).sum(axis=1)
    joint = np.zeros((laws.p.half + 1, len(laws.every_z)))
    with PRECISE():
        joint[laws.every_t] = [laws.joint(each) for each in laws.every_t]
    scores = max(departures(t, joint.sum(axis=1))), max(departures(z, joint.sum(axis=0)))
    print(set_name, manner, "t and z, in sigmas:", np.round(scores, 1))
    return scores


def position_scores(set_name, **manner):
    e, trapdoor = sample(set_name, **manner)
    scores = []
    for events in (e == 0, e == 1, trapdoor.u_and_v(e)[1] != 0):
        chance, frequencies = events.mean(), events.mean(axis=0)
        chi_square = len(e) * ((frequencies - chance) ** 2).sum() / (chance * (1 - chance))
        scores.append(sigmas(chi_square, len(frequencies) - 1))
    print(set_name, manner, "positions, in sigmas:", np.round(scores, 1))
    return scores


@pytest.mark.parametrize("set_name", sizes("wavelet", "wave-822"))
def test_signatures_follow_the_law_of_uniform_words(set_name):
    assert max(law_scores(set_name)) < SIGMAS


@pytest.mark.parametrize("set_name", sizes("wavelet"))
def test_rejection_corrects_detuned_proposals(set_name):
    assert max(law_scores(set_name, detuned=True)) < SIGMAS
    assert min(law_scores(set_name, detuned=True, spoiled_by="always_accept")) > SIGMAS


@pytest.mark.parametrize("set_name", sizes("wavelet", "wave-822"))
def test_no_position_stands_out(set_name):
    assert max(position_scores(set_name)) < SIGMAS


def test_positions_stand_out_if_the_free_ones_are_drawn_with_a_bias():
    assert min(position_scores("toy", spoiled_by="biased_samples")) > SIGMAS
