"""The shrinker and its sandbox, on faults whose smallest form is known."""

import pytest
from choices import Choices, smaller_trees
from misbehaving import misbehave
from shrinking import Sandbox, report, shrink, without_runs


@pytest.mark.parametrize(
    ("word", "failure"), [("raise", "ValueError"), ("die", "crash"), ("spin", "hang")]
)
def test_each_kind_of_failure_is_caught_and_shrunk(word, failure):
    with Sandbox(misbehave, cpu_seconds=0.3) as sandbox:
        assert sandbox.run(["rest"]).words == ("rest",)
        case = ["rest", word, "rest"]
        text = report(sandbox, without_runs, case, sandbox.run(case))
    assert text.startswith(f"{[word]}\n\n{failure}: ")


def nested_lists(choices, depth=3):
    if depth and choices.chance(0.7):
        return [nested_lists(choices, depth - 1) for _ in choices.several("item", 2, 4)]
    return choices.below(100)


def test_a_tree_of_choices_repeats_and_shrinks():
    def value_of(tree):
        return nested_lists(Choices(tree))

    def largest(value):
        return max(map(largest, value), default=0) if isinstance(value, list) else value

    choices = Choices(1)
    value = nested_lists(choices)
    assert value_of(choices.tree) == value and len(str(value)) > 20
    tree = shrink(choices.tree, smaller_trees, lambda tree: largest(value_of(tree)) >= 37)
    assert value_of(tree) == [37]
