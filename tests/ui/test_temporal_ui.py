"""Temporal's web UI as the console, in headless Chromium."""

import json
import os
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import specs, wait_until
from tests.harness.waiting import TIMEOUT

ATTRIBUTES = ("YtsaurusCluster", "YtsaurusFlow", "YtsaurusStep")
DONE = ("Check health", "Enable safe mode", "Remove tablet cells", "Build read-only snapshots", "Remove pods")
ASK = ("workflow", "query", "--name", "progress")


@pytest.fixture
def page():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "install Chromium, or name it in CHROMIUM"
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1440, "height": 1500}, timezone_id="UTC", locale="en-US")
        page.set_default_timeout(TIMEOUT * 1000)
        yield page
        browser.close()


def start_searchable(sandbox, worker):
    """A worker uses the attributes from the check after the one that registers them; a later worker, at once."""

    def are_registered():
        listed = sandbox.run("temporal", "operator", "search-attribute", "list").stdout
        return all(name in listed for name in ATTRIBUTES)

    if not are_registered():
        first = worker()
        wait_until(are_registered)
        first.stop()
    worker()


def markdown(page, word):
    """The UI shows each piece of Markdown in a frame, whose address holds the text."""
    return page.frame_locator(f'iframe[src*="{word}"]').locator("body")


def photograph(page, details, path):
    """From the workflow's status down to its last step, without the menu."""
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)  # the frames size themselves once they have loaded
    first = page.get_by_role("link", name="Back to Workflows").bounding_box()
    last = details.get_by_role("listitem").last.bounding_box()
    x, y = first["x"] - 28, first["y"] + first["height"]
    clip = {"x": x, "y": y, "width": page.viewport_size["width"] - x, "height": last["y"] + last["height"] + 16 - y}
    page.screenshot(path=path, clip=clip)


def test_an_update_can_be_found_read_and_cancelled(sandbox, cluster, worker, page):
    start_searchable(sandbox, worker)
    cluster.create(specs.small())
    cells = cluster.cells()
    cluster.edit(coreImage=specs.CRASHING)
    cluster.wait_for_step("create_masters")

    query = f'YtsaurusCluster="{cluster.namespace}/yt" AND YtsaurusFlow="Full" AND YtsaurusStep="create_masters"'
    found = wait_until(lambda: json.loads(cluster.temporal("workflow", "list", "-q", query, "-o", "json").stdout))
    assert [each["execution"]["workflowId"] for each in found] == [cluster.update_workflow_id]
    page.goto(f"{sandbox.env['SAUROPOD_TEMPORAL_UI']}/namespaces/default/workflows?query={quote(query)}")
    page.get_by_role("link", name=cluster.update_workflow_id).click()
    for title in DONE:
        expect(page.get_by_text(f"• {title}")).to_be_visible()  # on the timeline

    wait_until(lambda: "CrashLoopBackOff" in cluster.temporal(*ASK, "-w", cluster.update_workflow_id).stdout)
    page.get_by_role("tab", name="User Metadata").click()
    expect(markdown(page, "Full%20update")).to_contain_text(f"Full update of {cluster.namespace}/yt")
    details = markdown(page, "Phase")
    for text in ("Step: Create master pods", "Waiting for: pod ms-0", "CrashLoopBackOff", "Cancel would: go back"):
        expect(details).to_contain_text(text)
    for title in DONE:
        expect(details).to_contain_text(f"{title}: done in")
    if path := os.environ.get("SAUROPOD_SCREENSHOT"):
        photograph(page, details, path)

    page.get_by_role("button", name="Request Cancellation").click()
    page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    cluster.wait_for(lambda: cluster.record()["status"]["phase"] == "Cancelled")
    cluster.assert_serves(specs.OLD, cells)
    assert [each["route"] for each in cluster.record()["status"]["requests"]] == ["temporal-cancellation"]
