"""Getting through a long list of sightings, and the search form's awkward corners."""

import re

from playwright.sync_api import expect

from tests.browser.steps import add_video, run_search
from tests.processes import wait_until

HITS, STRONGER = 90, 60
ON_SCREEN = """() => {
  const view = document.querySelector(".findings-body").getBoundingClientRect();
  return [...document.querySelectorAll("#grid .card")]
    .filter((card) => card.firstElementChild.firstElementChild.getBoundingClientRect().bottom
      <= view.bottom + 7)
    .map((card) => Number(card.dataset.key));
}"""
# No small video has so many sightings, so the first is copied to other places, in a person's shape.
MULTIPLY = f"""
from search.models import Sighting
first = Sighting.objects.filter(search=SEARCH, video__camera="Gate").first()
Sighting.objects.filter(search=SEARCH).exclude(strength="likely").delete()
for rank in range(2, {HITS}):
    first.pk, first.rank, first.strength = None, rank, "possible"
    first.score = 0.5 if rank < {STRONGER} else 0.01
    first.box = [20 + rank % 15 * 15, 10 + rank // 15 * 15, 20, 50]
    first.save()
"""


def test_a_long_list_is_sifted_and_judged_in_bulk_but_never_unseen(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path, camera="Gate")
    add_video(site, clips["tuesday.mp4"].path, camera="Yard")
    search = run_search(site, video, clips["monday.mp4"])
    site.manage("shell", "-c", MULTIPLY.replace("SEARCH", repr(search["id"])))
    visitor = visit("first")
    page, cards = visitor.page, visitor.page.locator("#grid .card")
    page.set_viewport_size({"width": 1600, "height": 1000})
    page.goto(search["page"])

    def stored(verdict):
        hits = site.api("first").get(f"searches/{search['id']}/").json()["hits"]
        return [hit["id"] for hit in hits if hit["verdict"] == verdict]

    expect(cards).to_have_count(STRONGER)
    expect(page.locator("#timeline .lane")).to_have_count(2)
    seen = page.evaluate(ON_SCREEN)
    assert 30 <= len(seen) < STRONGER
    expect(visitor.button("Reject the rest")).to_contain_text(f"({len(seen)})")

    visitor.press("ArrowRight", "Space")
    cards.nth(2).click(modifiers=["Shift"])
    page.mouse.move(0, 0)
    visitor.press("c", "r")
    expect(page.locator("#tally")).to_have_text(f"3 confirmed, {len(seen) - 3} rejected")
    assert (stored("confirmed"), stored("rejected")) == (seen[:3], seen[3:])

    visitor.press("ArrowRight", "c", "z")  # undoing leaves what has been changed since
    expect(page.locator("#tally")).to_have_text("4 confirmed")

    # A note that overtakes a batch must not cancel it.
    page.route("**/hits/?batch=*", lambda route: route.fulfill(body="{"))
    visitor.press("r", "n", "o", "k", "Enter", "Escape")
    expect(page.locator("#unsaved")).to_contain_text("sightings are not saved")
    page.unroute_all()
    wait_until(lambda: stored("rejected") == seen[4:], "the batch to be sent again")

    visitor.button(f"Show {HITS - STRONGER} weaker matches").click()
    expect(cards).to_have_count(HITS)
    page.get_by_label("Show one camera").select_option("Yard (1)")
    page.get_by_label("Name of this search").fill("<b>The fox</b>")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        visitor.press("Enter")
    page.reload()
    expect(cards).to_have_text([re.compile("Yard")])

    page.get_by_label("Show one camera").select_option("All cameras")
    page.set_viewport_size({"width": 1024, "height": 640})
    page.locator(".dot[data-count]").first.click()
    page.locator("#near-sightings button").nth(2).click()
    for part in ("#sighting-title", "#review [data-slot=undo]", "#review textarea", "#open-frame"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.goto(f"{site.url}/searches/")
    expect(page.locator("#searches strong").first).to_have_text("<b>The fox</b>")


def test_the_search_pages_keep_what_was_typed_and_drawn(site, visit, clips):
    video = add_video(site, clips["monday.mp4"].path, recorded="2026-03-09T20:00:00")
    other = add_video(site, clips["tuesday.mp4"].path, recorded="2026-03-10T12:00:00")
    search = run_search(site, video, clips["monday.mp4"], in_video=[video["id"], other["id"]])
    api = site.api("first")
    api.delete(f"videos/{other['id']}/").raise_for_status()
    visitor = visit("first", search["page"])
    page = visitor.page
    expect(page.locator("#scope-missing")).to_contain_text("1 chosen source")

    page.get_by_label("From date").fill("2026-03-01")
    page.get_by_label("To date").fill("2026-03-31")
    page.get_by_label("To time").fill("24:00")
    visitor.drag_along_timeline(0.97, 0.99)
    visitor.button("Exclude instead").click()
    visitor.button("Exclude a range").click()
    night = page.locator(".exclusion").last
    night.get_by_label("From date").fill("2026-03-09")
    night.get_by_label("From time").fill("22:00")
    night.get_by_label("To time").fill("6:00")
    page.get_by_label("Time of day, earliest").fill("18:00")
    page.get_by_label("Time of day, latest").fill("24:00")
    with page.expect_navigation():
        page.locator("#search").dblclick(delay=60)
    visitor.results().first.click()
    again, before = api.get("searches/").json()["results"][:2]
    assert before["id"] == search["id"]
    filters = again["filters"]
    assert (filters["from"][:16], filters["to"][:16]) == ("2026-03-01T00:00", "2026-04-01T00:00")
    assert [end[:16] for end in filters["exclude"][1]] == ["2026-03-09T22:00", "2026-03-10T06:00"]
    assert (filters["day_to"], filters["in_video"]) == ("00:00", [video["id"]])

    visitor.button("Open frame").click()
    expect(page.locator(".exclusion")).to_have_count(2)
    expect(page.locator("#box-place")).to_be_visible()
    number = page.get_by_role("spinbutton", name="Frame")
    number.fill("12")
    visitor.press("Enter", ".")
    visitor.wait_for_frame(13)
    number.fill("20")
    visitor.press(",")
    visitor.wait_for_frame(19)
    visitor.draw([10, 10, 50, 40])
    page.reload()
    visitor.wait_for_frame(19)
    expect(page.locator("#box-place")).to_be_visible()
    assert visitor.box == [10, 10, 50, 40]
