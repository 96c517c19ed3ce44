import json
import re
from contextlib import closing
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from edge.review.reading import Reader
from tests.handover.browser import serving
from tests.handover.surveys import NAMES, bare_wall, found, record, take

WALL = "Kitchen wall 1"
LOADED = "images => images.every(image => image.naturalWidth > 0)"
expect.set_options(timeout=30_000)


@pytest.fixture
def server(survey):
    with serving(survey.path) as server:
        yield server


def ask(server, path, body=None):
    with closing(HTTPConnection(*server.server_address)) as connection:
        connection.request("POST" if body else "GET", path, body)
        response = connection.getresponse()
        return response.status, response.read()


def click_wall(page, x_mm, y_mm, **options):
    box = page.locator("#wall image").bounding_box()
    position = {"x": x_mm / 3000 * box["width"], "y": y_mm / 2500 * box["height"]}
    page.locator("#wall image").click(position=position, **options)


def test_a_wall_is_reviewed_with_keys_and_clicks(survey, server, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.url)
    cards = page.locator("figure")
    expect(cards).to_contain_text(["check this, 0.40", "unreviewed, 0.80", "unreviewed, 0.90"])
    page.wait_for_function(f"() => ({LOADED})([...document.images])")
    page.keyboard.type("n3y")  # faster than the answers come
    expect(cards).to_contain_text(["rejected", "data outlet", "confirmed"])

    click_wall(page, 200, 1000)
    expect(cards).to_have_count(4)
    for key, field, text in (("l", "#label", "Door bell"), ("t", "#note", "<i>loose</i>")):
        page.keyboard.press(key)
        expect(page.locator(field)).to_be_focused()
        page.keyboard.type(f"{text}\n")
        expect(cards.last).to_contain_text(text.lower())
    click_wall(page, 300, 1200, modifiers=["Shift"])
    page.fill("#room", NAMES[1])
    page.keyboard.press("Enter")
    expect(page.locator("#walls h3")).to_have_text(f"Storey 1 · {NAMES[1]}")
    page.keyboard.press("s")
    expect(page.locator("#name")).to_have_text("Kitchen wall 2")
    page.click("#remove")
    expect(page.locator("#progress")).to_have_text("1 of 3 walls signed off")

    wall = Reader(survey).wall(WALL)
    assert wall.signed and [device.label for device in wall.devices] == ["door bell", "switch", "data outlet"]
    assert (wall.devices[0].x_mm, wall.devices[0].y_mm) == pytest.approx((300, 1200), abs=15)
    page.keyboard.type("u" * 11)
    expect(page.locator("#problem")).to_have_text("there is nothing to undo")
    expect(cards).to_contain_text(["check this", "unreviewed", "unreviewed"])
    expect(page.locator("#walls h3")).to_have_text("Storey 1 · Kitchen")
    assert all(url.startswith(server.url) for url in requests)

    for name in NAMES:  # as a daemon would, meanwhile
        record(survey, bare_wall(name), [])
    page.reload()
    for name in NAMES:
        page.locator("#walls").get_by_text(name, exact=True).click()
        expect(page.locator("#name")).to_have_text(name)


@pytest.fixture
def cards(server, page):
    """Of the first wall, once it shows. From then on, answers wait for whoever holds `server.lock`."""
    page.goto(server.url)
    expect(page.locator("figure")).to_have_count(3)
    return page.locator("figure")


@pytest.mark.parametrize("field", ["label", "note", "room", "storey"])
def test_a_late_answer_spares_what_is_being_typed(survey, server, page, cards, field):
    with server.lock:
        page.keyboard.press("n")
        page.fill(f"#{field}", "by the")
    expect(cards.first).to_contain_text("rejected")
    page.keyboard.type(" stairs\ns")
    expect(page.locator("#name")).not_to_have_text(WALL)
    wall = Reader(survey).wall(WALL)
    assert getattr(wall if field in ("room", "storey") else wall.devices[-1], field) == "by the stairs"


def test_keys_typed_ahead_of_the_answers_do_what_they_would_have_done(survey, server, page, cards):
    with server.lock:  # the label field shows "socket" throughout
        page.keyboard.type("nytsunny\nlsocket\ntnot this")
        page.keyboard.press("Escape")
    expect(cards).to_contain_text(["rejected", "confirmed", "relabelled"])
    wall = Reader(survey).wall(WALL)
    assert [(device.label, device.note) for device in wall.devices] == [("socket", "sunny"), ("socket", "")]
    assert not wall.signed
    expect(page.locator("#note")).to_have_value("sunny")


def test_the_first_device_of_a_wall_is_labelled_before_it_shows(server, page, cards):
    page.keyboard.press("ArrowUp")
    expect(cards).to_have_count(0)
    with server.lock:
        click_wall(page, 200, 1000)
        page.keyboard.type("lsensor\n")
    expect(cards).to_contain_text(["sensor"])


def test_a_wall_is_neither_signed_nor_clicked_before_it_shows(survey, server, page, cards):
    with server.lock:
        page.keyboard.type("ss")
        click_wall(page, 200, 1000)
        page.keyboard.press("ArrowDown")
    expect(page.locator("#name")).to_have_text("Kitchen wall 3")
    expect(page.locator("#problem")).to_contain_text("look at it first")
    assert survey.database.execute("SELECT wall FROM steps").fetchall() == [(WALL,)]


def test_a_click_that_ends_a_note_outlasts_the_answer(page, cards):
    page.keyboard.type("tloose")
    cards.last.hover()
    page.mouse.down()
    expect(cards.first).to_contain_text("loose")
    page.mouse.up()
    expect(page.locator("#label")).to_have_value("switch")


def test_the_report_stands_alone_and_prints(survey, export, page):
    for name in NAMES:
        record(survey, bare_wall(name), [found("socket", 500, 300)])
        take(survey, name, "name", room=name, storey="Textures")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := export(".html", "--cables").as_uri())
    page.emulate_media(media="print")
    assert set(NAMES) < set(page.locator("figcaption b").all_text_contents())
    expect(page.locator("h1")).to_contain_text("DRAFT")
    expect(page.locator("section").first).to_contain_text(re.compile("ESTIMATE.*Devices.*Check this", re.S))
    assert page.locator("img").count() == 9 and page.locator("img").evaluate_all(LOADED)
    assert page.locator("figure img").count() == 0 and page.locator("figure .CABLE").count() > 0
    assert requests == [address]
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    assert 5 <= len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 8

    page.goto(export(".html", "--photos").as_uri())
    assert page.locator("figure img").count() == 7 and page.locator("img").evaluate_all(LOADED)


def test_only_the_token_opens_the_page(server):
    assert server.server_address[0] == "127.0.0.1"
    for prefix in ("", "/guess", f"/{server.token[:-1]}"):
        assert {ask(server, f"{prefix}/{route}")[0] for route in ("", "walls", "page.js")} == {403}
        assert ask(server, f"{prefix}/undo", "{}")[0] == 403
    assert ask(server, f"/{server.token}/walls")[0] == 200
    assert ask(server, f"/{server.token}/../server.py")[0] == 404


@pytest.mark.parametrize(
    "step",
    [
        {"do": "add", "label": " ", "at_mm": [1, 1]},
        {"do": "add", "label": "x" * 61, "at_mm": [1, 1]},
        {"do": "add", "label": "socket", "at_mm": [3001, 1]},
        {"do": "change", "id": "gone", "kept": True},
        {"do": "name", "room": "", "storey": "1"},
        {"do": "remove", "wall": "no such wall"},
        {"do": "dance"},
    ],
)
def test_a_bad_step_changes_nothing(survey, server, step):
    status, reason = ask(server, f"/{server.token}/step", json.dumps({"wall": WALL} | step))
    assert status == 400 and reason and not survey.database.execute("SELECT * FROM steps").fetchall()
