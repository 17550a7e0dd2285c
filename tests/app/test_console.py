"""The console at /ui, in headless Chromium, on a real worker."""

import math
import re
import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from lab.connect import worker_config
from lab.mysql import PASSWORD
from lab.process import wait_for
from lab.serve import Worker, path_of
from screenshot import open_chromium
from support.browser import (
    FAINT_TEXTS,
    await_poll,
    button,
    card,
    figure,
    link,
    open_console,
    press_on,
    route_of,
    tab_to,
)
from support.connector import changes

pytestmark = pytest.mark.slow

TABLE = "CREATE TABLE t (id INT PRIMARY KEY);"
TABS = {
    "Overview": ".figures",
    "Doctor": ".checks",
    "Schema history": ".entries",
    "Live sample": ".record",
    "Config": ".settings",
    "Rewind": ".stretches",
}


@pytest.fixture(scope="module")
def browser(mysql):
    """After `mysql`, whose installer cannot run inside Playwright's event loop."""
    with open_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def worker(tmp_path_factory, kafka):
    config = worker_config(kafka, "console") | {"rest.sample.enable": "true"}
    with Worker(tmp_path_factory.mktemp("worker"), config) as started:
        yield started


@pytest.fixture
def start(worker, kafka, connector):
    """Runs a script in a new database, and then a connector for it on the worker."""

    def run(mysql, script=TABLE, health="streaming", **settings):
        made = connector(mysql, kafka, **settings)
        made.sql(script)
        worker.add(made.config)
        worker.await_health(made.config["name"], health)
        return made

    yield run
    for name in worker.request("GET", "/connectors"):
        worker.request("DELETE", path_of(name))


def insert(ids):
    return f"INSERT INTO t (id) VALUES {','.join(f'({each})' for each in ids)};"


def await_ids(made, ids):
    wait_for(f"{len(ids)} rows", lambda: len(made.published("t")) >= len(ids))
    assert [number for _, number in changes(made.published("t"))] == ids


def await_offset_at_end(worker, made):
    def is_at_end():
        current = worker.request("GET", path_of(made.config["name"], "/binlog"))["current"]
        return current and current["point"] == made.mysql.position()

    wait_for("the checkpoint", is_at_end)


def open_tab(page, label):
    link(page, label).click()
    expect(page.locator(TABS[label]).first).to_be_visible()


def test_the_overview_leads_to_a_connectors_charts_and_figures(browser, worker, start, mysql):
    made = start(mysql)
    with open_console(browser, worker) as page:
        row = page.get_by_role("row").filter(has=link(page, made.name))
        expect(row).to_contain_text("Streaming")
        expect(row).to_contain_text(worker.id)
        expect(card(page, "Workers")).to_contain_text("1 connector · serves this page")
        expect(card(page, "Needs attention")).to_have_count(0)
        made.sql(insert(range(1500)))
        # The peak of a small chart is at its upper edge.
        peak = re.compile(r"\d,0(?![.\d])")
        expect(row.locator(".rows_per_second .line")).to_have_attribute("d", peak)

        page.keyboard.press("/")
        page.keyboard.type("no such")
        expect(card(page, "Connectors")).to_contain_text("No connector matches")
        page.get_by_label("Filter connectors").fill("STREAM")
        link(page, made.name).click()

        expect(figure(page, "Rows published").first).to_have_text("1,500")
        expect(card(page, "Busiest tables").get_by_role("rowheader")).to_have_text(f"{made.name}.t")
        expect(card(page, "Lag").locator(".y-axis text").first).to_have_text("0 s")
        chart = page.get_by_role("slider", name="Throughput over time")
        press_on(page, chart, "Home")
        first = worker.vitals(made.name)["series"][0]
        when = datetime.fromtimestamp(first["time_ms"] // 1000, UTC)
        expect(card(page, "Throughput").locator(".readout")).to_contain_text(f"at {when:%T} UTC")
        page.keyboard.press("ArrowRight")
        expect(chart).to_have_attribute("aria-valuenow", "1")


def test_a_poll_leaves_the_reader_alone_and_rests_in_a_hidden_tab(browser, worker, start, mysql):
    made = start(mysql)
    with open_console(browser, worker, viewport={"width": 1000, "height": 300}) as page:
        tab_to(page, link(page, made.name))
        page.locator(".workers strong").evaluate("name => getSelection().selectAllChildren(name)")
        page.evaluate("scrollTo(0, 120)")
        await_poll(page)
        expect(link(page, made.name)).to_be_focused()
        assert page.evaluate("[String(getSelection()), scrollY]") == [worker.id, 120]

        page.clock.install()
        page.reload()
        expect(page.locator("#pulse")).to_contain_text("Live")
        set_hidden = """hidden => {
          Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }"""
        count_calls = """() => {
          const own = fetch;
          window.calls = 0;
          window.fetch = (...given) => ++window.calls && own(...given);
        }"""
        page.evaluate(set_hidden, True)
        page.evaluate(count_calls)
        page.clock.run_for(60_000)
        assert page.evaluate("calls") == 0
        page.evaluate(set_hidden, False)
        assert page.evaluate("calls") > 0
        expect(page.locator("#pulse")).to_contain_text("Live")


def test_a_failure_comes_first_and_says_why(browser, worker, start, mysql):
    made = start(mysql)
    made.sql(f"SET binlog_format = STATEMENT; {insert([1])}")
    with open_console(browser, worker) as page:
        attention = card(page, "Needs attention")
        expect(attention.locator(".badge")).to_have_text("Failed")
        expect(page).to_have_title("(1) Overview · binwake")
        attention.get_by_role("link").click()
        expect(page.locator(".notice")).to_contain_text("was logged as a statement")


def test_the_buttons_change_the_state_and_keep_the_focus(browser, worker, start, mysql):
    made = start(mysql)
    with open_console(browser, worker, route_of(made.name)) as page:
        state = page.locator(".title .badge")
        press_on(page, button(page, "Pause"))
        expect(state).to_have_text("Paused")
        expect(button(page, "Resume")).to_be_focused()
        press_on(page, button(page, "Stop"))
        expect(state).to_have_text("Stopped")
        expect(button(page, "Restart")).to_be_disabled()
        button(page, "Resume").click()
        expect(state).to_have_text("Streaming")

        def connections():
            return worker.log.read_text().count(f"[{made.name}] connected to")

        before = connections()
        button(page, "Restart").click()
        expect(page.locator(".notice")).to_contain_text("asked to restart")
        wait_for("the restart", lambda: connections() > before)


def test_a_snapshot_shows_its_progress(browser, worker, start, mysql):
    script = f"{TABLE} {insert(range(5000))} ANALYZE TABLE t"
    made = start(mysql, script, "snapshotting", snapshot_max_rows_per_second="40")
    with open_console(browser, worker) as page:
        progress = re.compile(r"[1-9]\d?% of about [\d.]+K rows · .* left")
        expect(card(page, "Connectors").locator(".progress")).to_have_text(progress)
        link(page, made.name).click()
        snapshot = page.get_by_role("region").filter(has=page.locator(".progress"))
        expect(snapshot).to_contain_text(f"Table 1 of 1: {made.name}.t")
        assert 0 < int(snapshot.get_by_role("progressbar").get_attribute("value")) < 100


def test_a_tables_snapshot_can_be_asked_for(browser, worker, start, mysql):
    made = start(mysql, TABLE + insert([1, 2, 3]))
    with open_console(browser, worker, route_of(made.name), ["400"]) as page:
        form = card(page, "Snapshot a table")
        form.get_by_label("Table").fill("t")
        button(page, "Take snapshot").click()
        expect(form).to_contain_text("names no database")
        form.get_by_label("Table").fill(f"{made.name}.t")
        form.get_by_label("Where").fill("id > 1")
        button(page, "Take snapshot").click()
        expect(form).to_contain_text(f"The snapshot is done{made.name}.t · 2 rows")
    await_ids(made, [1, 2, 3, 2, 3])


def test_the_doctor_the_history_and_the_config(browser, worker, start, mysql):
    made = start(mysql, f"{TABLE} CREATE TABLE other (id INT PRIMARY KEY)")
    made.sql(f"ALTER TABLE t ADD note TEXT; {insert([1])}")
    await_ids(made, [1])
    with open_console(browser, worker, route_of(made.name, "doctor")) as page:
        checks = page.locator(".checks li")
        unsynced = checks.filter(has_text="mysql.sync_binlog")
        expect(unsynced).to_contain_text(re.compile("Warning.*Fix: .*sync_binlog = 1"))
        verdicts = checks.locator(".badge").all_inner_texts()
        assert verdicts == sorted(verdicts, key=["Fail", "Warning", "Unknown", "OK"].index)

        open_tab(page, "Schema history")
        statements = page.locator(".entries pre")
        expect(statements).to_have_count(3)
        page.get_by_label("Table", exact=True).select_option(f"{made.name}.t")
        expect(statements).to_contain_text(["ADD note TEXT", "CREATE TABLE `t`"])
        expect(statements).to_have_count(2)

        open_tab(page, "Config")
        assert PASSWORD not in page.content()
        page.get_by_label("Filter settings").fill("database.pass")
        expect(page.get_by_role("cell")).to_have_text(["********"])
        page.go_back()
        expect(link(page, "Schema history")).to_have_attribute("aria-current", "page")


@pytest.mark.parametrize("has_schemas", ["true", "false"])
def test_the_sample_is_exact_and_holds_for_a_reader(browser, worker, start, mysql, has_schemas):
    script = "CREATE TABLE t (id BIGINT PRIMARY KEY, note TEXT)"
    made = start(mysql, script, value_converter_schemas_enable=has_schemas)
    big = 2**53 + 1
    made.sql(f"""INSERT INTO t VALUES ({big}, 'a, "b": [1'); UPDATE t SET note = 'new'""")
    with open_console(browser, worker, route_of(made.name, "sample")) as page:
        page.get_by_label("Topic").select_option(f"{made.name}.{made.name}.t")
        kinds = page.locator("summary .tag")
        expect(kinds).to_have_count(2)
        update = page.locator(".record").filter(has_text="Update")
        update.locator("summary").click()
        cells = [str(big), str(big), r'"a, \"b\": [1"', '"new"']
        expect(update.get_by_role("cell")).to_have_text(cells)
        expect(update.get_by_role("rowheader")).to_have_text(["id", "note changed"])
        expect(update.locator("pre").first).to_have_text(f'{{"id": {big}}}')

        made.sql("DELETE FROM t")
        with page.expect_response(lambda reply: "/sample" in reply.url and has_deletion(reply)):
            expect(card(page, "Live sample")).to_contain_text("Held while you read")
        await_poll(page)
        expect(kinds).to_have_count(2)
        update.locator("summary").click()
        expect(kinds.filter(has_text="Tombstone")).to_be_visible()


def has_deletion(reply):
    return len(reply.json()["records"]) > 2


def test_a_rewind_by_keyboard_alone_replays_the_rows(own_mysql, browser, worker, start):
    """On a server of its own, whose log is so short that the slider moves by seconds."""
    made = start(own_mysql)
    made.sql(insert([1]) + insert([2]))
    point = math.ceil(time.time()) + 1
    wait_for("the point to pass", lambda: time.time() > point)
    made.sql(f"{insert([3])} ALTER TABLE t ADD note TEXT; {insert([4])}")
    await_ids(made, [1, 2, 3, 4])
    await_offset_at_end(worker, made)

    with open_console(browser, worker) as page:
        press_on(page, link(page, made.name))
        press_on(page, link(page, "Rewind"))
        slider = page.get_by_role("slider", name="Time to rewind to")
        field = page.get_by_label("Point")
        press_on(page, slider, "Home")
        expect(field).to_have_value("earliest")
        page.keyboard.press("End")
        expect(field).to_have_value("now")
        for _ in range(int(slider.input_value()) // 1000 - point):
            page.keyboard.press("ArrowLeft")
        expect(field).to_have_value(f"{datetime.fromtimestamp(point, UTC):%F %T} UTC")

        press_on(page, button(page, "Preview"))
        preview = card(page, "Preview")
        expect(preview).to_contain_text("This move replays 3 transactions")
        expect(preview.locator("pre")).to_have_text(["ALTER TABLE t ADD note TEXT"])
        expect(preview.get_by_role("checkbox")).to_have_count(0)
        await_ids(made, [1, 2, 3, 4])

        place = figure(preview, "To").first.inner_text()
        with page.expect_request("**/rewind") as sent:
            press_on(page, button(page, f"Rewind {made.name}"))
        assert sent.value.post_data_json == {"to": place, "allow_skip": False}
        expect(page.locator(".result")).to_contain_text(f"Moved to {place}")
        expect(page.locator(".result")).to_be_focused()
    await_ids(made, [1, 2, 3, 4, 3, 4])


def test_a_changed_point_voids_the_preview_and_a_skip_needs_a_tick(browser, worker, start, mysql):
    made = start(mysql, TABLE + insert([1]))
    await_ids(made, [1])
    worker.request("PUT", path_of(made.name, "/stop"))
    worker.await_health(made.name, "stopped")
    made.sql(insert([2]))
    with open_console(browser, worker, route_of(made.name, "rewind"), ["400"]) as page:
        field, result = page.get_by_label("Point"), page.locator(".result")

        def preview(point, text):
            field.fill(point)
            field.press("Enter")
            expect(result).to_contain_text(text)

        preview("teatime", "It cannot be moved there")
        preview("now", "This move skips 1 transaction")
        expect(page.locator(".marker.target")).to_have_text("New: the end of the log")
        field.press("Space")
        expect(result).to_be_empty()
        preview("now", "This move skips")
        page.get_by_role("slider").press("Home")
        expect(result).to_be_empty()

        # A preview that is still on its way is given up too.
        page.route("**/rewind", lambda held: None)
        with page.expect_request("**/rewind"):
            preview("now", "Reading the binlog")
        with page.expect_event("requestfailed", lambda request: request.url.endswith("/rewind")):
            field.press("Space")
        expect(result).to_be_empty()
        page.unroute_all(behavior="ignoreErrors")

        preview("now", "This move skips")
        button(page, f"Move {made.name}").click()
        expect(page.get_by_role("checkbox")).to_be_focused()
        page.keyboard.press("Space")
        button(page, f"Move {made.name}").click()
        expect(result).to_contain_text("It has skipped 1 transaction")
        button(page, "Resume").click()
        made.sql(insert([3]))
        expect(page.locator(".title .badge")).to_have_text("Streaming")
    await_ids(made, [1, 3])


def test_names_and_values_stay_text(browser, worker, start, mysql, name):
    markup = "<img src=x onerror=alert(1)>"
    connector = f"{markup}</b> #?%41&'\"é"
    made = start(mysql, f"CREATE TABLE `{markup}` (id INT PRIMARY KEY)", name=connector)
    before = mysql.position()
    made.sql(
        f"ALTER TABLE `{markup}` ADD `{markup}` TEXT COMMENT '{markup}';"
        f"INSERT INTO `{markup}` VALUES (1, '{markup}')"
    )
    await_offset_at_end(worker, made)
    with open_console(browser, worker) as page:

        def shows(selector, text):
            expect(page.locator(selector).filter(has_text=text).first).to_be_attached()
            expect(page.locator("main img, main b")).to_have_count(0)

        shows(".connectors a", connector)
        link(page, connector).click()
        shows("h1", connector)
        shows(".busiest th", f"{name}.{markup}")
        open_tab(page, "Schema history")
        page.get_by_label("Table", exact=True).select_option(f"{name}.{markup}")
        shows(".entries pre", f"COMMENT '{markup}'")
        open_tab(page, "Live sample")
        shows(".cells td", f'"{markup}"')
        open_tab(page, "Config")
        shows(".settings td", connector)
        open_tab(page, "Rewind")
        page.get_by_label("Point").fill(before)
        button(page, "Preview").click()
        shows(".statements pre", f"COMMENT '{markup}'")
        shows("button", f"Rewind {connector}")


def test_each_view_is_readable_in_both_themes_and_when_narrow(browser, worker, start, mysql):
    made = start(mysql, TABLE + insert([1]))
    narrow = {"width": 360, "height": 700}
    with open_console(browser, worker, color_scheme="dark", viewport=narrow) as page:

        def is_dark():
            color = page.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(re.search(r"\d+", color)[0]) < 128

        def check_view():
            for _ in range(2):
                was_dark = is_dark()
                assert page.evaluate(FAINT_TEXTS) == []
                button(page, f"Use the {'light' if was_dark else 'dark'} theme").click()
                assert is_dark() != was_dark
            assert page.evaluate("document.documentElement.scrollWidth") == narrow["width"]

        expect(link(page, made.name)).to_be_visible()
        assert is_dark()
        check_view()
        link(page, made.name).click()
        for label in TABS:
            open_tab(page, label)
            check_view()

        page.emulate_media(color_scheme="light")
        button(page, "Use the dark theme").click()
        page.reload()
        expect(button(page, "Use the light theme")).to_be_visible()
        assert is_dark()


def test_a_lone_worker_under_a_proxys_path_has_no_sample(browser, tmp_path, mysql, connector):
    made = connector(mysql)
    with (
        Worker(tmp_path / "worker", {}) as lone,
        open_console(browser, lone, prefix="/cdc") as page,
    ):
        expect(card(page, "Connectors")).to_contain_text("No connectors yet")
        expect(card(page, "Connectors")).to_contain_text(f"curl {lone.url}/cdc/connectors")
        lone.add(made.config)
        link(page, made.name).click()
        link(page, "Live sample").click()
        expect(card(page, "Live sample").locator("pre")).to_have_text("rest.sample.enable=true")
        lone.request("DELETE", path_of(made.name))
        expect(page.locator("main")).to_contain_text("There is no such connector")


def test_a_silent_worker_does_not_look_live(browser, tmp_path):
    with (
        Worker(tmp_path / "worker", {}) as lone,
        open_console(browser, lone, failed_loads=["net::ERR_"]) as page,
    ):
        banner, main = page.locator("#banner"), page.locator("main")
        expect(page.locator("#pulse")).to_contain_text("Live")
        lone.kill()
        expect(banner).to_contain_text(re.compile("does not answer.*figures below are from"))
        expect(page.locator("#pulse")).to_have_text("Not live")
        expect(main).to_have_css("filter", "grayscale(1)")
        lone.start()
        expect(banner).to_be_empty()
        expect(main).to_have_css("filter", "none")


def test_a_worker_in_trouble_does_not_look_live(browser, worker):
    """The trouble is put into the reply, since the tests share their Kafka."""

    def add_trouble(passing):
        passing.fulfill(json=passing.fetch().json() | {"trouble": "Kafka does not answer"})

    with open_console(browser, worker) as page:
        page.route("**/overview", add_trouble)
        warning = re.compile("cannot run connectors.*Kafka does not answer")
        expect(page.locator("#banner")).to_contain_text(warning)
        expect(page.locator("#pulse")).to_have_text("Not ready")
        expect(page.locator("main")).to_have_css("filter", "grayscale(1)")


def test_signing_in_by_password_or_token_and_out(browser, tmp_path):
    password, token = "pässwort:密码", "a-long-random-token"
    config = {"rest.auth.password.ana": password, "rest.auth.token": token}
    with (
        Worker(tmp_path / "worker", config) as locked,
        open_console(browser, locked, failed_loads=["401"]) as page,
    ):
        overview = page.get_by_role("heading", name="Overview")

        def sign_in(**fields):
            expect(page.get_by_label("User")).to_be_focused()
            for label, text in fields.items():
                page.get_by_label(label).fill(text)
            with page.expect_response("**/overview") as reply:
                page.keyboard.press("Enter")
            return reply.value

        refusal = sign_in(user="ana", password="wrong")
        # A challenge for Basic would bring up the browser's own prompt.
        assert refusal.headers["www-authenticate"].startswith("Bearer")
        expect(page.locator("form")).to_contain_text("refused that login")
        sign_in(user="ana", password=password)
        expect(overview).to_be_visible()
        page.reload()
        expect(overview).to_be_visible()
        assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]

        button(page, "Sign out").click()
        expect(overview).to_have_count(0)
        assert page.evaluate("sessionStorage.length") == 0
        sign_in(token=token)
        expect(overview).to_be_visible()


def test_a_replicas_pipeline_shows_only_the_views_that_it_has(browser, worker, pipeline, mysql):
    made = pipeline(mysql)
    made.sql(TABLE)
    copy = f"{made.name}_copy"
    mysql.script(f"CREATE DATABASE {copy}")
    mysql.add_user(made.name, "ALL")
    to = f"mysql://{made.name}:{PASSWORD}@127.0.0.1:{mysql.port}/{copy}"
    keys = {"source": made.source, "to": to, "state-database": f"{copy}_state"}
    worker.request("PUT", "/pipelines/copy", keys)
    try:
        worker.await_health("copy")
        with open_console(browser, worker) as page:
            link(page, "copy").click()
            expect(page.locator(".page-head")).to_contain_text("Pipeline to replica")
            expect(page.locator(".tabs a")).to_have_text(
                ["Overview", "Doctor", "Schema history", "Config"]
            )
            for label in ("Doctor", "Schema history", "Config"):
                open_tab(page, label)
            expect(page.locator(".settings")).to_contain_text(to.replace(PASSWORD, "********"))
    finally:
        worker.request("DELETE", "/pipelines/copy")
