"""Which images may follow, or run beside, which."""

import pytest

from sauropod.model.reigns import (
    ImageFacts,
    foreseen_refusal,
    is_same_build,
    mismatch,
    parse_probe,
    refusal,
    untold_version,
)


def probed(reign=None, version=None, **more):
    return ImageFacts(reign=reign, version=version, probed=True, **more)


@pytest.mark.parametrize(
    ("compatibility", "version", "facts"),
    [
        ('{\n    "current_reign" = 2914;\n}\n', "25.2.2-os~0123\n", probed(2914, "25.2.2", build="25.2.2-os~0123")),
        ("Current Reign: 3204\n", "", probed(3204)),
        ("unknown option 'compatibility-info'", "libc 2.31.0 not found", probed()),
    ],
)
def test_a_probe_is_read_as_far_as_it_goes(compatibility, version, facts):
    assert parse_probe(compatibility, version) == facts


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [("1.2.3~ab", "1.2.3~ab", True), ("1.2.3~ab", "1.2.3~cd", False), ("1.2.3", "1.2.3", False), (None, None, False)],
)
def test_only_a_commit_shows_that_two_images_are_one_build(old, new, same):
    assert is_same_build("a", "b", {"a": probed(1, build=old), "b": probed(1, build=new)}) is same


@pytest.mark.parametrize(
    ("tag", "facts", "words"),
    [
        ("stable-25.4.0", {}, "skips a major version"),
        ("26.1.0@sha256:25", {}, "skips a major version"),
        ("stable-25.1.0", {}, "is a downgrade"),
        ("stable-25.3.0", {}, None),
        ("nightly", {}, None),
        ("stable-25.4.0", {"r:5000/yt:stable-25.4.0": probed(2, "25.3.0")}, None),
    ],
)
def test_a_refusal_is_foreseen_from_tags_until_the_binary_is_known(tag, facts, words):
    found = foreseen_refusal("r:5000/yt:stable-25.2.2", f"r:5000/yt:{tag}", facts)
    assert words in found if words else found is None


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (probed(2), probed(1), "is a downgrade"),
        (probed(2, "25.1.0"), probed(None, "24.2.1"), "is a downgrade"),
        (probed(2), probed(replaced=True), "may be a downgrade"),
        (probed(), probed(2, replaced=True), "may be a downgrade"),
        (probed(1, "25.1.0"), probed(3, "25.3.0"), "skips a major version"),
        (probed(1, "24.1.0"), probed(3, "25.1.0"), "skips a major version"),
        (probed(1, "24.2.0"), probed(3, "25.2.0"), "skips a major version"),
        (probed(1, "25.3.0"), probed(3, "26.1.0"), "skips a major version"),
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
        (probed(1, "25.4.0"), probed(2, "26.1.0")),
    ],
)
def test_permitted(old, new):
    assert refusal("a", "b", {"a": old, "b": new}) is None


@pytest.mark.parametrize(
    ("old", "new", "untold"),
    [
        (probed(1), probed(2, "25.3.0"), "a"),
        (probed(1, "25.2.2"), probed(2), "b"),
        (probed(1), probed(1), None),
        (probed(1, "25.2.2"), probed(2, "25.3.0"), None),
    ],
)
def test_a_change_of_reign_needs_both_versions(old, new, untold):
    assert untold_version("a", "b", {"a": old, "b": new}) == untold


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
