"""Senders that quarrel over one name, in any interleaving, never leave a wall of mixed pixels."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from edge.engine.search import search_texture
from edge.survey.fingerprint import fingerprint
from protocol.messages import End, Finished
from protocol.upload import tile_rects
from tests.daemon.rig import Bench
from tests.daemon.spots import spot_detector, spotted_wall

WALL = spotted_wall(width_px=200, height_px=30)[0]
PICTURES = [spotted_wall(seed, width_px=200, height_px=30, spots=10)[1] for seed in range(2)]


@settings(max_examples=25)
@given(st.integers())
def test_any_interleaving(tmp_path_factory, seed):
    dice = random.Random(seed)
    truth = [list(search_texture(spot_detector(), WALL, pixels)) for pixels in PICTURES]
    by_fingerprint = dict(zip(map(fingerprint, PICTURES), truth, strict=True))

    def sender(route):
        picture = dice.randrange(2)
        pictures[route] = picture
        yield bench.open(route, WALL, f"{picture}{dice.choice('aab')}", replace=dice.random() < 0.3)
        rects = list(tile_rects(WALL.width_px, WALL.height_px, dice.choice([70, 100])))
        for rect in dice.sample(rects, len(rects)):
            if dice.random() < 0.15:
                bench.deaf.add(route)
                return
            yield bench.tile(route, rect, PICTURES[picture], png=dice.random() < 0.5)
        yield bench.send(route, End(0))

    with Bench(tmp_path_factory.mktemp("quarrel") / "survey.sqlite") as bench:
        pictures, senders = {}, [sender(b"%d" % number) for number in range(25)]
        while senders:
            turn = dice.choice([0, 0, 0, 0, 1]) % len(senders)
            if next(senders[turn], "over") == "over":
                del senders[turn]
            dice.choice([bench.work, bench.settle, bench.hub.committer.commit, bench.hub.beat, list, list])()
            if (stored := bench.survey.find(WALL.name)) and stored.status.finished:
                assert list(bench.survey.detections(WALL.name)) == by_fingerprint[stored.fingerprint]
        bench.settle()
        for route, picture in pictures.items():
            assert all(reply.detections == truth[picture] for reply in bench.heard(route, Finished))
