import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.imaging.labels import Region
from core.review.change import Change
from core.review.editor import Edit, MaskEditor
from core.review.history import Origin
from tests.builders import grid

SHAPE = (7, 6, 5)
EVERYWHERE = tuple(slice(0, size) for size in SHAPE)
AUTOMATIC = Origin("auto", True, frozenset(Region))


def scribble(editor, seed):
    rng = np.random.default_rng(seed)
    for _ in range(3):
        editor.apply(Edit(EVERYWHERE, rng.random(SHAPE) < 0.2, int(rng.integers(4))))
    return editor.finish("Stroke")


@given(st.lists(st.one_of(st.integers(0, 99), st.sampled_from(["undo", "redo"])), max_size=30))
def test_any_history_matches_plain_copies_and_survives_encoding(actions):
    editor = MaskEditor(grid(SHAPE))
    states, position = [editor.mask.data.copy()], 0
    for action in actions:
        if action == "undo":
            position -= bool(editor.undo())
        elif action == "redo":
            position += bool(editor.redo())
        elif scribble(editor, action):
            position += 1
            states[position:] = [editor.mask.data.copy()]
        assert np.array_equal(editor.mask.data, states[position])
        assert np.array_equal(
            editor.counts[1:4], np.bincount(states[position].ravel(), minlength=4)[1:]
        )
    steps = [
        type(step)(step.title, Change.decode(step.change.encode(), SHAPE)) for step in editor.steps
    ]
    restored = MaskEditor(grid(SHAPE), steps, position)
    assert np.array_equal(restored.mask.data, states[position])
    while restored.redo():
        pass
    assert np.array_equal(restored.mask.data, states[-1])


def test_a_thousand_steps_undo_and_store_only_what_changed():
    editor = MaskEditor(grid((100, 100, 100)))
    for index in range(1000):
        box = tuple(slice(p, p + 1) for p in (index % 100, index // 100, 50))
        editor.apply(Edit(box, np.ones((1, 1, 1), bool), 2))
        editor.finish("Dot")
    assert {len(step.change.indices) for step in editor.steps} == {1}
    assert sum(bool(editor.undo()) for _ in range(1001)) == 1000
    assert not editor.mask.data.any()


def test_a_locked_label_neither_grows_nor_shrinks():
    editor = MaskEditor(grid(SHAPE))
    scribble(editor, 0)
    before = editor.mask.data == 3
    editor.locked = frozenset({3})
    for label in (2, 3, 0):
        editor.apply(Edit(EVERYWHERE, np.ones(SHAPE, bool), label))
        assert np.array_equal(editor.mask.data == 3, before)


def test_a_replacement_is_one_step_and_stays_the_proposal():
    editor = MaskEditor(grid(SHAPE))
    scribble(editor, 0)
    drawn = editor.mask.data.copy()
    proposed = np.zeros(SHAPE, np.uint8)
    proposed[1:3, 1:3, 1:3] = 2
    editor.replace(Change.drawing(proposed), "Automatic", AUTOMATIC)
    assert np.count_nonzero(editor.mask.data) == 8
    assert not editor.holds_manual_work
    scribble(editor, 1)
    assert np.count_nonzero(editor.proposal.data) == 8
    editor.undo()
    assert editor.holds_manual_work, "it can still be redone"
    editor.undo()
    assert np.array_equal(editor.mask.data, drawn)
    assert editor.proposal is None
