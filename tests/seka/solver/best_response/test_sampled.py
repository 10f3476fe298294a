"""The memory of the sampled best response. test_exploitability.py tests what it finds."""

from cardodds import seka
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.best_response import sampled
from cardodds.seka.solver.multiway.card_removal import buckets_of
from cardodds.seka.solver.multiway.seka_game import SekaGame
from cardodds.seka.solver.solved_tree import root_at
from cardodds.seka.strategy.heuristics import fallback_policy


def test_a_search_that_outgrows_its_memory_starts_again_with_more(monkeypatch):
    start = Position.start(seka.Rules(), 3)
    buckets = buckets_of(ranking_of(start.rules))
    policies = [fallback_policy(start.rules, 3)] * 3
    game = SekaGame.of(start, ("min", "max"), policies, buckets.example)
    monkeypatch.setattr(sampled, "_FIRST_EFFORT_PER_PARTICLE", 1)
    empty = sampled._ResponseTree.empty
    capacities = []

    def search(spare):
        monkeypatch.setattr(
            sampled._ResponseTree,
            "empty",
            lambda size: capacities.append(size) or empty(size + spare),
        )
        response, value = sampled.sampled_response(game, buckets.deals, 0, 99, 1, root_at(start))
        return response.weights.tolist(), value

    cramped = search(spare=0)
    assert capacities[-1] > capacities[0]
    assert cramped == search(spare=10**6)
