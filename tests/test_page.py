import os
import re
import shutil

import pytest
from conftest import MARKUP
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("SGRET_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH or in $SGRET_CHROMIUM")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, site):
    """A page that must raise no error and ask no other host for anything."""
    opened, faults = browser.new_page(base_url=site), []
    opened.on("pageerror", faults.append)
    opened.on("request", lambda r: r.url.startswith((site, "data:")) or faults.append(r.url))
    yield opened
    opened.close()
    assert faults == []


def names(page, column="ranked"):
    return page.locator(f"#{column} .name")


def test_typing_searches_and_the_address_keeps_the_results(page):
    page.goto("/")
    expect(page.get_by_role("status")).to_contain_text("90 described images")

    page.keyboard.type("man riding horse", delay=20)

    expect(page).to_have_url(re.compile(r"q=man\+riding\+horse$"))
    page.reload()
    expect(names(page).first).to_have_text("000000441442.jpg")
    picture = page.locator("#ranked img").first
    expect(picture).to_have_attribute("alt", re.compile("horse"))
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    page.get_by_text("AMR", exact=True).click()
    expect(page.locator("#amr pre")).to_contain_text("ride-01")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_scrolling_brings_more(page):
    page.goto("/")
    expect(names(page).first).to_be_visible()
    assert names(page).count() < 90

    for count in (48, 72, 90):
        page.locator("#more").scroll_into_view_if_needed()
        expect(names(page).nth(count - 1)).to_be_attached()


def test_a_click_requires_a_fact_and_another_excludes_it(page):
    page.goto("/?q=goat+chasing+clown")
    fact = page.locator("#graph [data-fact='goat, chase, clown']")

    fact.click()
    expect(names(page)).to_have_text(["chaser.jpg"])
    fact.press("Enter")
    expect(names(page).first).to_have_text("chased.jpg")
    expect(names(page).filter(has_text="chaser.jpg")).to_have_count(0)
    page.get_by_role("button", name="Excluded: goat, chase, clown").click()
    expect(names(page).first).to_have_text("chaser.jpg")


def test_keywords_stand_beside_the_ranking(page):
    page.goto("/?q=goat+chasing+clown")

    page.get_by_label("Beside keywords").check()

    expect(names(page, "keywords").first).to_have_text("chased.jpg")
    expect(names(page).first).to_have_text("chaser.jpg")
    expect(page.locator("#ranked .stand-in").first).to_contain_text("a goat chasing a clown")


def test_the_keyboard_opens_a_hit_with_its_region_boxed_and_its_match_lit(page):
    page.goto("/?q=violet+tram")
    expect(names(page).first).to_have_text("street.png")

    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    expect(page.locator("#picture img")).to_have_js_property("naturalWidth", 400)
    picture, box = (page.locator(f"#picture {part}").bounding_box() for part in ("img", ".box.lit"))
    assert (box["x"] - picture["x"], box["y"] - picture["y"]) == pytest.approx((100, 50), abs=1)
    assert (box["width"], box["height"]) == pytest.approx((200, 100), abs=1)
    expect(page.locator("#drawing .lit")).to_have_text(["tram", "violet"])
    page.keyboard.press("Escape")
    expect(page.locator("#ranked .card").first).to_be_focused()


def test_more_like_this_leaves_the_image_out(page):
    page.goto("/?q=man+riding+horse")
    page.locator("#ranked .card").first.click()

    page.get_by_role("button", name="More like this").click()

    expect(names(page).first).to_have_text("000000191288.jpg")


def test_the_way_back_finds_its_place_far_down_the_results(page):
    page.goto("/")
    for count in (24, 48, 72):
        expect(names(page).nth(count - 1)).to_be_attached()
        page.locator("#more").scroll_into_view_if_needed()
    page.locator("#ranked .card").nth(60).click()
    following = names(page).nth(61).inner_text()
    page.get_by_role("button", name="More like this").click()
    expect(page.get_by_role("status")).to_contain_text("Images like")

    page.go_back()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("ArrowRight")

    expect(page.locator("#name")).to_have_text(following)
    assert page.evaluate("scrollY") > 1000


def test_markup_stays_text(page):
    page.goto("/")
    page.get_by_role("searchbox").fill(f"penguin {MARKUP}")
    expect(page.locator("#graph")).to_contain_text("penguin")
    expect(names(page).first).to_have_text(MARKUP)

    page.locator("#ranked .card").first.click()

    expect(page.locator("#descriptions")).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_a_refusal_is_shown(page):
    page.goto("/?q=cat+or+dog&strict=1")

    expect(page.get_by_role("status")).to_contain_text('has no "or"')


def test_a_dark_phone_gets_a_dark_page_that_fits(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    page.goto("/?q=a+man+in+a+red+shirt+riding+a+horse+on+a+beach+near+the+sea&compare=1")
    expect(names(page, "keywords").first).to_be_attached()

    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50


def test_the_api_page_works_without_a_network(page):
    page.goto("/docs")

    expect(page.get_by_text("/api/search").first).to_be_visible()
