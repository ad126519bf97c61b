"""Which images may follow, or run beside, which."""

import pytest

from sauropod.model.reigns import ImageFacts, mismatch, parse_probe, refusal


def probed(reign=None, version=None, **more):
    return ImageFacts(reign=reign, version=version, probed=True, **more)


@pytest.mark.parametrize(
    ("output", "facts"),
    [
        ('{\n    "current_reign" = 2914;\n}\n25.2.2-local-ya~0123', probed(2914, "25.2.2")),
        ("{current_reign=7}", probed(7)),
        ("sh: ytserver-master: not found", probed()),
    ],
)
def test_a_probe_is_read_as_far_as_it_goes(output, facts):
    assert parse_probe(output) == facts


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (probed(2), probed(1), "is a downgrade"),
        (probed(2), probed(replaced=True), "may be a downgrade"),
        (probed(), probed(2, replaced=True), "may be a downgrade"),
        (probed(1, "25.1.0"), probed(3, "25.3.0"), "skips a major version"),
        (probed(1, "24.1.0"), probed(3, "25.1.0"), "skips a major version"),
        (probed(1, "24.2.0"), probed(3, "25.2.0"), "skips a major version"),
    ],
)
def test_refused(old, new, words):
    assert words in refusal("a", "b", {"a": old, "b": new})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ImageFacts(), ImageFacts()),
        (probed(1, "25.2.3"), probed(1, "25.2.2", replaced=True)),
        (probed(1, "25.2.2"), probed(2, "25.3.0")),
        (probed(1, "24.2.1"), probed(2, "25.1.0")),
    ],
)
def test_permitted(old, new):
    assert refusal("a", "b", {"a": old, "b": new}) is None


def test_an_image_may_always_follow_and_run_beside_itself():
    facts = {"a": probed(replaced=True)}
    assert (refusal("a", "a", facts), mismatch("a", "a", facts)) == (None, None)


@pytest.mark.parametrize(
    ("tag", "old", "new", "expected"),
    [
        ("stable-25.2.3", ImageFacts(), ImageFacts(), None),
        ("stable-25.3.0", ImageFacts(), ImageFacts(), "the reign changes"),
        ("nightly", ImageFacts(), ImageFacts(), None),
        ("stable-25.2.3", probed(1), probed(2), "the reign changes"),
        ("stable-25.3.0", probed(1), probed(1), None),
        ("stable-25.2.3", probed(1), probed(), "the reigns could not be read"),
    ],
)
def test_tags_are_believed_until_the_binaries_have_answered(tag, old, new, expected):
    images = "registry:5000/yt:stable-25.2.2", f"registry:5000/yt:{tag}"
    assert mismatch(*images, dict(zip(images, (old, new), strict=True))) == expected
