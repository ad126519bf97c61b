"""Temporal's web UI as the console, in headless Firefox."""

import asyncio
import base64
import json
import os
import time
from pathlib import Path
from urllib.parse import quote

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from sauropod.sandbox import binaries
from tests.harness import specs, wait_until
from tests.harness.waiting import TIMEOUT

ATTRIBUTES = ("YtsaurusCluster", "YtsaurusFlow", "YtsaurusStep", "YtsaurusOutcome")
DONE = ("Check health", "Enable safe mode", "Remove tablet cells", "Build read-only snapshots", "Remove pods")
ASK = ("workflow", "query", "--name", "progress")
# conda-forge's Firefox does not name the libraries that it loads.
BROWSER = binaries.Toolset(
    name="browser",
    packages=("firefox==157.0", "geckodriver==0.37.1", "gtk3==3.24.52", "alsa-lib==1.2.16.1", "dbus==1.16.2"),
    programs=("firefox", "geckodriver"),
    folder_variable="SAUROPOD_BROWSER_BIN",
)


@pytest.fixture
def page():
    folder = asyncio.run(binaries.locate(BROWSER))
    environment = os.environ | {"LD_LIBRARY_PATH": str(folder.parent / "lib"), "TZ": "UTC", "LANG": "C.UTF-8"}
    options = webdriver.FirefoxOptions()
    options.binary_location = str(folder / "FirefoxApp/firefox")
    options.enable_bidi = True
    for argument in ("--headless", "--width=1440", "--height=1600"):
        options.add_argument(argument)
    with webdriver.Firefox(options, webdriver.FirefoxService(str(folder / "geckodriver"), env=environment)) as driver:
        yield driver


def eventually(page, action, what):
    """The UI redraws itself, so an element that is absent, covered or stale is tried again."""
    return WebDriverWait(page, TIMEOUT, ignored_exceptions=[WebDriverException]).until(lambda _: action(), what)


def click(page, path):
    def clicks():
        for element in page.find_elements(By.XPATH, path):
            if element.is_displayed():
                element.click()
                return True
        return False

    eventually(page, clicks, f"could not click {path}")


def see(page, *texts, frame=None):
    """The UI shows each piece of Markdown in a frame, whose address holds the text."""

    def are_shown():
        try:
            if frame:
                page.switch_to.frame(page.find_element(By.CSS_SELECTOR, f'iframe[src*="{frame}"]'))
            shown = " ".join(page.find_element(By.TAG_NAME, "body").get_property("textContent").split())
        finally:
            page.switch_to.default_content()
        return all(text in shown for text in texts)

    eventually(page, are_shown, f"the page does not show all of {texts}")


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


def photograph(page, path):
    """From the workflow's status down to its last step, without the menu."""
    time.sleep(0.5)  # the frames size themselves once they have loaded
    first = page.find_element(By.PARTIAL_LINK_TEXT, "Back to Workflows").rect
    frame = page.find_element(By.CSS_SELECTOR, 'iframe[src*="Phase"]')
    top = frame.rect["y"]
    page.switch_to.frame(frame)
    steps = page.find_element(By.TAG_NAME, "ol").rect
    page.switch_to.default_content()
    x, y = first["x"] - 28, first["y"] + first["height"]
    right, bottom = page.execute_script("return innerWidth"), top + steps["y"] + steps["height"] + 16
    clip = {"type": "box", "x": x, "y": y, "width": right - x, "height": bottom - y}
    picture = page.browsing_context.capture_screenshot(page.current_window_handle, clip=clip)
    Path(path).write_bytes(base64.b64decode(picture))


def test_an_update_can_be_found_read_and_cancelled(sandbox, cluster, worker, page):
    start_searchable(sandbox, worker)
    cluster.create(specs.small(), annotations={"sauropod.dev/deadlines": "failure=1h"})
    cells = cluster.cells()
    cluster.edit(coreImage=specs.CRASHING)
    cluster.wait_for_step("create_masters")
    wait_until(lambda: "CrashLoopBackOff" in cluster.temporal(*ASK, "-w", cluster.update_workflow_id).stdout)

    query = f'YtsaurusCluster="{cluster.namespace}/yt" AND YtsaurusFlow="Full" AND YtsaurusStep="create_masters"'
    found = wait_until(lambda: json.loads(cluster.temporal("workflow", "list", "-q", query, "-o", "json").stdout))
    assert [each["execution"]["workflowId"] for each in found] == [cluster.update_workflow_id]
    page.get(f"{sandbox.env['SAUROPOD_TEMPORAL_UI']}/namespaces/default/workflows?query={quote(query)}")
    click(page, f'//a[normalize-space()="{cluster.update_workflow_id}"]')
    see(page, *(f"• {title}" for title in DONE))  # on the timeline

    click(page, '//*[@role="tab"][contains(., "User Metadata")]')
    see(page, f"Full update of {cluster.namespace}/yt", frame="Full%20update")
    see(page, f"from {specs.OLD} to {specs.CRASHING}", frame="no%20return")
    details = (
        "THE CLUSTER IS DOWN",
        "Step: Create master pods",
        "Waiting for: masters: pod ms-0",
        "CrashLoopBackOff",
        "UTC, the update is rolled back",
        "Signals it takes now: pause, cancel",
        "Cancel would: go back",
    )
    see(page, *details, *(f"{title}: done in" for title in DONE), frame="Phase")
    if path := os.environ.get("SAUROPOD_SCREENSHOT"):
        photograph(page, path)

    cluster.signal("pause")
    cluster.wait_for_blocker("paused on request")
    cluster.signal("approve", "stale")
    wait_until(lambda: cluster.record()["status"]["requests"][-1]["control"] == "approve")
    page.refresh()
    see(page, "stays down until the update is resumed", "Last answer: signal approve: refused", frame="Phase")

    click(page, '//button[contains(., "Request Cancellation")]')
    click(page, '//dialog//button[contains(., "Confirm")]')
    cluster.wait_for(lambda: cluster.record()["status"]["phase"] == "Cancelled")
    cluster.assert_serves(specs.OLD, cells)
    assert "temporal-cancellation" in [each["route"] for each in cluster.record()["status"]["requests"]]

    query = f'YtsaurusCluster="{cluster.namespace}/yt" AND YtsaurusOutcome="Cancelled" AND ExecutionStatus="Canceled"'
    wait_until(lambda: json.loads(cluster.temporal("workflow", "list", "-q", query, "-o", "json").stdout))
    page.get(f"{sandbox.env['SAUROPOD_TEMPORAL_UI']}/namespaces/default/workflows?query={quote(query)}")
    see(page, "1 Canceled", cluster.update_workflow_id)
