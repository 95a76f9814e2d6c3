"""Judging sightings with colleagues, over a network that is slow and fails."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import add_video, run_search
from tests.browser.test_failures import FILL_STORAGE
from tests.processes import wait_until

SAVES = "**/hits/*/"


@pytest.fixture
def search(site, clips):
    video = add_video(site, clips["monday.mp4"].path)
    add_video(site, clips["tuesday.mp4"].path)
    site.api("first").post(f"cases/{video['case']}/members/", {"username": "second"})
    return run_search(site, video, clips["monday.mp4"])


@pytest.fixture
def judging(visit, search):
    visitor = visit("first", f"{search['page']}#sighting-{search['hits'][0]['id']}")
    expect(visitor.button("Confirm")).to_be_enabled()
    return visitor


def stored(site, search):
    hits = site.api("first").get(f"searches/{search['id']}/").json()["hits"]
    return [(hit["verdict"], hit["note"]) for hit in hits[:2]]


def judge_as_colleague(site, search, place, **fields):
    path = f"searches/{search['id']}/hits/{search['hits'][place]['id']}/"
    site.api("second").patch(path, fields).raise_for_status()


def test_a_save_that_fails_is_shown_as_such_and_tried_again(site, search, judging):
    page = judging.page
    page.evaluate(FILL_STORAGE)
    page.route(f"**/hits/{search['hits'][0]['id']}/", lambda route: route.fulfill(body="{"))
    judging.press("n", "o", "k", "Enter", "c", "x")

    expect(page.locator("#tally")).to_have_text("1 rejected")
    expect(page.locator("#review-error")).to_contain_text("Sighting 1 is not saved")
    expect(page.locator("#likely .judgement")).to_have_text(["Not saved", "Rejected"])

    page.unroute_all()
    expect(page.locator("#tally")).to_have_text("1 confirmed, 1 rejected")
    expect(page.locator("#review-error")).to_be_hidden()
    assert stored(site, search) == [("confirmed", "ok"), ("rejected", "")]


def test_saves_that_are_pending_outlive_the_page(site, search, judging):
    page, held = judging.page, []
    page.route(SAVES, lambda route: held.append(route))
    judging.press("x", "ArrowLeft", "c", "x")
    page.evaluate("id => { location.hash = `sighting-${id}` }", search["hits"][0]["id"])
    expect(page.locator("#sighting .place")).to_contain_text("1 of")
    judging.press("n", "o", "k")
    page.goto(f"{site.url}/tracks/")
    page.unroute_all(behavior="ignoreErrors")
    page.reload()

    wanted = [("confirmed", "ok"), ("rejected", "")]
    wait_until(lambda: stored(site, search) == wanted, "the verdicts to be saved")
    judge_as_colleague(site, search, 1, verdict="confirmed")
    page.go_back()
    expect(page.locator("#tally")).to_have_text("1 confirmed, 1 disputed")


def test_holding_a_key_gives_one_verdict(site, search, judging):
    for _ in range(5):
        judging.page.keyboard.down("c")
    judging.page.keyboard.up("c")
    judging.press("n", "o", "k", "Enter")
    wait_until(lambda: stored(site, search)[1][1], "the note to be saved")
    assert stored(site, search) == [("confirmed", ""), ("", "ok")]


def test_an_open_page_and_its_exhibit_keep_up_with_a_colleague(site, search, judging):
    page = judging.page
    judging.press("c", "c", "ArrowLeft", "Escape", "e")
    expect(page.locator("#exhibit-dialog")).to_contain_text("2 sightings chosen")

    judge_as_colleague(site, search, 0, verdict="rejected", note="<b>too tall</b>")

    expect(page.locator("#exhibit-dialog")).to_contain_text("1 sighting chosen")
    expect(page.locator("#exhibit-dialog")).to_contain_text("Unticked")
    judging.press("Escape")
    page.locator(".card-link").first.click()
    expect(page.locator(".opinions li")).to_contain_text(["Confirmed", "<b>too tall</b>"])
    expect(page.get_by_role("textbox", name="Note")).to_have_value("")


def test_the_headline_counts_no_rejected_sighting(judging):
    headline = judging.page.locator("#verdict")
    expect(headline).to_have_text("2 likely sightings")
    judging.press("x")
    expect(headline).to_have_text("1 likely sighting")
    judging.press("x")
    expect(headline).to_have_text("Every likely sighting was rejected")


def test_the_page_loads_the_rest_of_a_list_that_was_cut(site, search, visit):
    api = site.api("first")
    queued = api.post("searches/", {"repeat": search["id"], "limit": 1}).json()
    visitor = visit("first", queued["page"])
    expect(visitor.results()).to_have_count(1)
    with visitor.page.expect_navigation():
        visitor.button("Load more").click()
    expect(visitor.results()).to_have_count(2)
    expect(visitor.page.locator(".card-link").nth(1)).to_be_focused()
    expect(visitor.button("Load more")).to_be_hidden()


def open_while_it_runs(visit, search, hits):
    """Opens the first of these early hits, and then lets the search end with its real ones."""
    visitor = visit("first")
    page, running = visitor.page, search | {"status": "running", "hits": hits}
    page.route(f"**/api/v1/searches/{search['id']}/", lambda route: route.fulfill(json=running))
    page.goto(f"{search['page']}#sighting-{hits[0]['id']}")
    expect(page.locator("#sighting .place")).to_have_text(f"1 of {len(hits)}")
    expect(visitor.button("Confirm")).to_be_disabled()
    page.unroute_all(behavior="wait")
    expect(page.locator("#share")).to_be_enabled()
    return visitor


def test_a_sighting_that_the_search_has_dropped_takes_no_verdict(site, visit, search):
    visitor = open_while_it_runs(visit, search, [search["hits"][0] | {"id": 10**9}])
    notice = visitor.page.get_by_text("no longer lists this sighting")

    expect(visitor.button("Confirm")).to_be_disabled()
    expect(notice).to_be_visible()

    visitor.press("x", "ArrowRight")
    expect(notice).to_be_hidden()
    visitor.press("c")
    wait_until(lambda: stored(site, search) == [("confirmed", ""), ("", "")], "the verdict")


def test_a_sighting_opened_while_the_search_ran_shows_later_verdicts(site, visit, search):
    visitor = open_while_it_runs(visit, search, search["hits"][:1])

    judge_as_colleague(site, search, 0, verdict="rejected", note="Another bag")

    expect(visitor.page.locator("#sighting .opinions")).to_contain_text("Another bag")
    expect(visitor.button("Confirm")).to_be_enabled()
