package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotPool;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What the page shows, and how. */
@ExtendWith(OutputCaptureExtension.class)
class PageTest extends BrowserTest {
    private static final String NAMES = "#methods tbody td:first-child";
    private static final String FITS = "document.documentElement.scrollWidth <= innerWidth";

    private static List<String> methods(int count) {
        return IntStream.range(0, count)
                .mapToObj("test.Wide/Method%03d"::formatted)
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void withNoTrafficItClaimsNoHealthAndLoadsOnlyFromItsOwnPathOnAnyPort(WebApplicationType web) throws IOException {
        app = new WatchedApp(
                web,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.endpoints.web.base-path=/ops/v2",
                "management.endpoints.web.path-mapping.rpcresources=rpc/costs");
        String page = app.origin("management") + "/ops/v2/rpc/costs";

        browser.open(page);

        assertThat(browser.texts("main p")).contains("No arrivals in the last minute.");
        assertThat(browser.texts("h2").toString()).contains("Jobs", "Unsent bytes", "CPU outside any call");
        assertThat(browser.texts("#batching dt")).contains("Calls for each wake-up of a thread, last minute");
        assertThat(browser.texts("#verdict.muted")).singleElement().asString().contains("too soon to tell");
        assertThat(browser.evaluate(
                        "performance.getEntriesByType('resource').every(r => r.name.startsWith('" + page + "'))"))
                .isEqualTo(true);
        browser.assertNoBrokenFigureOrError();
        browser.screenshot("no-traffic");
    }

    @Test
    void amongFiveHundredMethodsTheCostliestComesFirstAndTheUrlHoldsTheView() throws IOException {
        start("rpc-resources.executor.groups.reindex.cpu-limit=0.5");
        app.serve(methods(500));
        methods(500).forEach(method -> app.call(method, "web", method.endsWith("007") ? 1000 : 0));
        SlotPool db = app.resources.slots().pool("db", 10);
        for (int round = 0; round < 10; round++) {
            var query = new CompletableFuture<Void>();
            var queries = Stream.generate(() -> db.runAsync(Priority.NORMAL, () -> query))
                    .limit(14)
                    .toList();
            query.complete(null);
            queries.forEach(CompletableFuture::join);
        }
        browser.open(app.page());

        assertThat(browser.texts(NAMES)).hasSize(8).startsWith("test.Wide/Method007");
        assertThat(browser.texts("#tiles strong")).contains("Method007");
        assertThat(browser.texts(".finding")).anyMatch(text -> text.contains("pool db: Over 1% of arrivals"));
        assertThat(browser.texts("#pools text.limit")).containsExactly("limit 10");
        assertThat(browser.texts("#groups td")).contains("reindex", "0.000 of 0.50");
        browser.awaitText("#cpu-chart .name", "test.Wide/Method007", "Unexplained");
        Object light = browser.evaluate("getComputedStyle(document.body).backgroundColor");
        browser.prefer("dark");
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isNotEqualTo(light);
        browser.screenshot("many-methods-dark");

        browser.clickOn("#methods .foot button");
        assertThat(browser.texts(NAMES)).containsAll(methods(500));
        browser.click("Name");
        browser.type("#filter", "method49");
        browser.click("db");

        browser.drag("#cpu-chart .u-over", 100, 200);
        String link = browser.url();
        browser.open(link);

        assertThat(link).contains("from=", "to=");
        assertThat(browser.texts(NAMES)).hasSize(10).isSorted();
        assertThat(browser.texts("[aria-pressed=true]")).containsExactly("db");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void aFewRefusalsAreAWarningWithReasonsInWordsAndTheKeysThatWouldHelp() throws IOException {
        start(
                "rpc-resources.slots.queue-capacity=0",
                "rpc-resources.cpu.caller-header=x-tenant",
                "rpc-resources.methods.wide.match=test.Wide/*",
                "rpc-resources.methods.wide.limit=1",
                "rpc-resources.methods.first.match=test.Wide/Method000",
                "rpc-resources.methods.first.priority=low");
        app.serve(methods(2));
        browser.open(app.page());
        app.call("test.Wide/Method001", "web", 0);
        browser.awaitText("#callers td", "web");
        var holder = app.start("test.Wide/Method001", "hog", 60_000);
        until(() -> assertThat(app.resources.snapshot().slots().get(0).inUse()).isEqualTo(1));
        IntStream.range(0, 6).forEach(i -> app.call("test.Wide/Method000", "web", 0));

        browser.awaitText("#advice .finding", "refused 6 calls", "rpc-resources.methods.wide.limit");
        browser.awaitText(
                "#running", "test.Wide/Method001", "management.endpoint.rpcresourcesadmin.access=unrestricted");
        holder.cancel(true);
        browser.awaitText("#verdict", "Needs attention");
        browser.click("test.Wide/Method000");

        browser.awaitText("#refusals td", "The queue was full", "methods.wide.limit");
        assertThat(browser.texts("#settings td"))
                .containsSequence("priority", "low", "methods.first.priority")
                .containsSequence("timeout", "none", "", "the default");
        browser.awaitText("#profile", "management.endpoint.rpcresourcesadmin.access=read-only");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void modesAndReasonsAreNamed() throws Exception {
        start(
                "rpc-resources.cpu.enabled=false",
                "rpc-resources.slots.limit=1",
                "rpc-resources.slots.enforce=false",
                "rpc-resources.batching.enabled=true",
                "rpc-resources.methods.raw.match=test.Wide/RawStream",
                "rpc-resources.methods.raw.batching=false",
                "rpc-resources.executor.groups.reindex.max-concurrency=1");
        app.serve(List.of("test.Wide/RawStream"));
        app.resources.executor().group("reindex").invokeAll(Collections.nCopies(3, () -> {
            Thread.sleep(100);
            return null;
        }));

        browser.open(app.page());

        assertThat(browser.texts("#tiles p"))
                .contains("A dry run: the limit of 1 is not enforced")
                .anyMatch(text -> text.contains("cpu.enabled is false"));
        assertThat(browser.texts("#tiles strong")).contains("Not measured");
        assertThat(browser.cell("groups", "reindex", "In the last minute by")).startsWith("Its max-concurrency");
        assertThat(browser.texts("#streams-rows td"))
                .contains("test.Wide/RawStream", "Its settings leave batching off");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void selectionFocusAndColoursSurviveARefreshInWhichRanksChange() throws IOException {
        start("rpc-resources.methods.a.match=test.Wide/Method000", "rpc-resources.methods.a.priority=high");
        app.serve(methods(3));
        app.call("test.Wide/Method000", "web", 300);
        app.call("test.Wide/Method001", "web", 100);
        browser.open(app.page());
        browser.awaitText("#cpu-chart .name", "Method000", "Method001");
        String colours =
                "[...document.querySelectorAll('#cpu-chart li')].filter(li => /Method00[01]/.test(li.textContent)).map(li => li.dataset.key + li.firstChild.style.background).join()";
        Object before = browser.evaluate(colours);
        browser.evaluate("getSelection().selectAllChildren(document.querySelector('#methods-rows tr:nth-child(2) a'))");
        browser.evaluate("document.querySelector('#methods th button').focus()");
        browser.evaluate(
                "new MutationObserver(() => window.announced = true).observe(trouble, {subtree: true, childList: true, characterData: true})");

        app.call("test.Wide/Method001", "web", 1000);
        app.call("test.Wide/Method002", "web", 2000);

        browser.awaitText("#cpu-chart .name", "Method002");
        browser.awaitRefreshes();
        assertThat(browser.evaluate("getSelection().toString()")).isEqualTo("test.Wide/Method001");
        assertThat(browser.evaluate("document.activeElement.textContent")).isEqualTo("Name");
        assertThat(browser.evaluate(colours)).isEqualTo(before);
        assertThat(browser.evaluate("window.announced")).isNull();
        assertThat(browser.evaluate("clock.closest('[role=status], [aria-live]')"))
                .isNull();
        browser.awaitText("#held", "What you have selected is held still");
        browser.evaluate("getSelection().removeAllRanges()");
        until(() -> assertThat(browser.texts("#held")).containsExactly(""));
        until(() -> assertThat(browser.texts(NAMES))
                .startsWith("test.Wide/Method002", "test.Wide/Method001", "test.Wide/Method000"));
    }

    @Test
    void atAnyWidthLongNamesAndTheirFiguresAreBothWhole() throws IOException {
        String stem =
                "com.example.platform.inventory.v1beta1.WarehouseReplenishmentService/ListPendingReplenishmentOrdersBy";
        start(
                WatchedApp.ADMIN_OPEN,
                WatchedApp.NAMES_CALLERS,
                "rpc-resources.executor.groups.nightly-replenishment-report.cpu-limit=0.5",
                "rpc-resources.executor.groups.nightly-replenishment-report.memory-limit=100MB");
        app.serve(List.of(stem + "Region", stem + "Locked", stem + "Stream"));
        override("executor.groups.nightly-replenishment-report.allocation-per-second", "10MB");
        app.call(stem + "Region", "warehouse-replenishment-batch-of-the-northern-region", 20);
        synchronized (app.lock) {
            app.occupy(stem + "Locked", "web");
            browser.open(app.page());
            browser.awaitText("#running td", "Cancel");

            assertFitsEveryWidth();
            browser.click(stem + "Locked");
            browser.awaitText("#settings td", "slots.limit");
            assertFitsEveryWidth();
        }
    }

    private static void assertFitsEveryWidth() {
        for (int width : List.of(1920, 1280, 1101, 1024, 961, 880, 821, 820, 601, 390, 320)) {
            browser.resize(width, 800);
            browser.awaitNoSidewaysScroll();
            assertThat(browser.evaluate(
                            "[...document.querySelectorAll('td')].every(td => td.scrollWidth <= td.clientWidth)"))
                    .isEqualTo(true);
        }
    }

    @Test
    void goingBackFromAMethodKeepsThePlaceInTheOverview() throws IOException {
        start();
        app.serve(methods(100));
        browser.open(app.page() + "#all-methods=1");

        for (Runnable goBack : List.<Runnable>of(browser::back, () -> browser.click("← Overview"))) {
            browser.click("test.Wide/Method070");
            browser.awaitText("#title:focus", "test.Wide/Method070");
            browser.assertInView("#title");
            goBack.run();

            browser.awaitText("#methods a:focus", "test.Wide/Method070");
            browser.assertInView("#methods a:focus");
        }
    }

    @Test
    void aFingerAndTheKeysZoomAChartAndLeaveTheZoom() {
        start();
        browser.open(app.page());

        browser.type("#cpu-chart .plot", "+");
        assertThat(browser.url()).contains("from=", "to=");
        browser.type("#cpu-chart .plot", "-", "-");
        assertThat(browser.url()).doesNotContain("from=");
        browser.type("#cpu-chart .plot", "+", Keys.ESCAPE);
        assertThat(browser.url()).doesNotContain("from=");

        browser.resize(390, 844);
        browser.awaitNoSidewaysScroll();
        browser.swipe("#cpu-chart .u-over", 80);
        until(() -> assertThat(browser.url()).contains("from=", "to="));
        browser.click("Leave the zoom");
        assertThat(browser.url()).doesNotContain("from=");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void theKeyboardReachesAChartsValuesAndAMethod() throws IOException {
        start();
        app.serve(methods(1));
        app.call("test.Wide/Method000", "web", 200);
        browser.open(app.page());
        browser.awaitText("#cpu-chart .name", "Method000");

        tabTo("Cores. The arrow keys go through its values, and plus and minus zoom");
        browser.press(Keys.ARROW_LEFT);
        assertThat(browser.texts(".legend h3 small").subList(0, 4)).allMatch(text -> text.startsWith("at "));
        tabTo("test.Wide/Method000");
        browser.press(Keys.ENTER);

        browser.awaitText("#title:focus", "test.Wide/Method000");
        browser.assertNoBrokenFigureOrError();
    }

    private static void tabTo(String label) {
        until(() -> {
            browser.press(Keys.TAB);
            assertThat(browser.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent"))
                    .isEqualTo(label);
        });
    }

    @Test
    void namesFromCallersAndFromTheUrlStayText(CapturedOutput log) throws IOException {
        String markup = "<img src=x onerror=\"document.title='run'\">'</script>";
        start("rpc-resources.cpu.caller-header=x-tenant");
        app.serve(methods(1));
        Stream.of(markup, "two\r\nFORGED lines", "x".repeat(8000))
                .forEach(caller -> app.call("test.Wide/Method000", caller, 0));
        until(() ->
                assertThat(app.resources.snapshot().methods().get(0).inFlight()).isZero());
        browser.open(app.page());

        assertThat(browser.texts("#callers td:first-child > span:first-child"))
                .map(name -> name.replaceFirst("#\\p{XDigit}{16}$", ""))
                .containsExactlyInAnyOrder(markup, "two\uFFFD\uFFFDFORGED lines", "x".repeat(182) + "\uFFFD");
        assertThat(browser.texts("img")).isEmpty();
        assertThat(browser.evaluate("document.title")).isEqualTo("RPC resources");
        assertThat(browser.evaluate(FITS)).isEqualTo(true);
        assertThat(app.context.getBean(PrometheusMeterRegistry.class).scrape())
                .contains("rpc_resources_method_calls")
                .doesNotContain("FORGED", "<img");
        assertThat(log.getAll()).doesNotContain("FORGED");

        browser.open(app.page() + "#minutes=x&zoom=length&method=" + URLEncoder.encode(markup, StandardCharsets.UTF_8));
        browser.awaitText("#owner", markup, "no figures for such a method");
        assertThat(browser.texts("img")).isEmpty();
        browser.assertNoBrokenFigureOrError();
    }
}
