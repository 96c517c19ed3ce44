"""The default method: RootSIFT descriptors, and the tracks' places up to shift, scale and in-plane rotation.

Each half of the thesis's window is searched by itself, since a different set of tracks covers it.
"""

from dataclasses import replace

import numpy as np

from edge.pose.alignment import align, rough_matches
from edge.pose.angles import shortest_turn
from edge.pose.arrays import Reals
from edge.pose.cleaning import track_errors
from edge.pose.fitting import Fit
from edge.pose.matching import distinct_matches
from edge.pose.model import PoseModel
from edge.pose.reading import MAX_UNCERTAINTY_DEG, Reading, Refusal
from edge.pose.regression import Regression
from edge.pose.sift import Features, root_sift
from edge.pose.spans import MIN_TRACKS, spans_of

MAX_RATIO = 0.9
MIN_ROUGH_MATCHES = 4
CONTENDER = 0.3
"""The share of the best span's matches, or evidence, that another needs to be taken seriously."""
MIN_EVIDENCE = 12.0
MIN_EVIDENCE_A_TRACK = 0.05
SAME_DEG = 3.0
RIVAL_DEG = 8.0
MIN_LEAD = 2.0
"""Over a rival, in standard errors."""
MAX_USUAL_EVIDENCE = 0.25
"""If the median span has this share of the best one's evidence, the object looks alike all round."""
MAX_OUTSIDE_DEG = 1.5


class ShapeMethod:
    def __init__(self, model: PoseModel) -> None:
        tracks = model.tracks
        self._spans = list(spans_of(tracks, model.azimuths_deg))
        self._regression = Regression(tracks, model.azimuths_deg, model.basis)
        self._errors = track_errors(tracks, model.azimuths_deg, model.basis)
        sums = np.add.reduceat(tracks.descriptors, tracks.starts)
        self._typical = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    def read(self, features: Features) -> Reading:
        fits = self._fits(replace(features, descriptors=root_sift(features.descriptors)))
        nothing = Reading(curves=lambda: [fit.curve() for fit in fits])
        best = max(fits, key=lambda fit: fit.evidence, default=None)
        if not best or best.evidence < max(MIN_EVIDENCE, MIN_EVIDENCE_A_TRACK * len(best.span.numbers)):
            return nothing
        # The span with the most evidence may only be next to the one that holds the angle.
        agreeing = (fit for fit in fits if _apart_deg(fit, best) < RIVAL_DEG)
        serious = (fit for fit in agreeing if fit.evidence >= CONTENDER * best.evidence)
        chosen = min(serious, key=lambda fit: (max(fit.outside_deg, 0), -fit.evidence))
        azimuth_deg, uncertainty_deg = chosen.refine(self._errors)
        refusal = None
        if self._is_ambiguous(best, fits):
            refusal = Refusal.AMBIGUOUS
        elif chosen.outside_deg > MAX_OUTSIDE_DEG:
            refusal = Refusal.UNTRAINED
        elif uncertainty_deg > MAX_UNCERTAINTY_DEG:
            refusal = Refusal.UNCERTAIN
        places = chosen.matches, chosen.outline()
        return Reading(refusal, azimuth_deg, uncertainty_deg, *places, nothing.curves, best.evidence)

    def _fits(self, features: Features) -> list[Fit]:
        likeness = self._typical @ features.descriptors.T
        numbers, matched = distinct_matches(likeness, MAX_RATIO)
        ranks, nearest = np.full((2, len(likeness)), -1)
        ranks[numbers], nearest[numbers] = np.arange(len(numbers)), matched
        places, arrows = features.places, features.arrows
        rough = [rough_matches(span, ranks, nearest, places, arrows) for span in self._spans]
        needed = max(MIN_ROUGH_MATCHES, CONTENDER * max(map(len, rough), default=0))
        fits = []
        for span, members in zip(self._spans, rough, strict=True):
            if len(members) >= needed:
                laid = align(span, members, nearest[span.numbers[members]], likeness, places, arrows)
                if len(laid.members) >= MIN_TRACKS:
                    fits.append(Fit(span, laid, features, self._regression))
        return fits

    def _is_ambiguous(self, best: Fit, fits: list[Fit]) -> bool:
        """Two sides may share most of their print. The spots where they differ must clearly favour one."""
        rivals = [fit for fit in fits if _apart_deg(fit, best) >= RIVAL_DEG]
        if 2 * sum(fit.evidence > MAX_USUAL_EVIDENCE * best.evidence for fit in rivals) > len(self._spans):
            return True
        gains = _pooled_gains(best, fits)
        leads = (gains - _pooled_gains(rival, fits) for rival in rivals)
        return any(lead.sum() <= MIN_LEAD * np.linalg.norm(lead) for lead in leads)


def _pooled_gains(fit: Fit, fits: list[Fit]) -> Reals:
    """Of all the fits that give this one's angle."""
    return np.max([other.gains for other in fits if _apart_deg(other, fit) < SAME_DEG], axis=0)


def _apart_deg(one: Fit, other: Fit) -> float:
    return abs(shortest_turn(one.azimuth_deg - other.azimuth_deg))
