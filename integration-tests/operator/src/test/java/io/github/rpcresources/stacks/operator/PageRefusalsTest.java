package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

/** Who is refused, by which setting, and what can be done about a caller. */
class PageRefusalsTest extends BrowserTest {
    private static final String METHOD = "test.Wide/Costly";
    private static final String LOCKED = "test.Wide/Locked";

    private void callTimes(int count, String caller) {
        IntStream.range(0, count).forEach(i -> app.call(METHOD, caller, 0));
    }

    @ParameterizedTest
    @CsvSource({"unlimited, 1, methods.wide.limit", "1, 5, slots.limit"})
    void theKeyThatRefusedIsTheSameEverywhereAndInAPause(String poolLimit, int methodLimit, String key)
            throws IOException {
        start(
                "rpc-resources.slots.limit=" + poolLimit,
                "rpc-resources.slots.queue-capacity=0",
                "rpc-resources.methods.wide.match=test.Wide/*",
                "rpc-resources.methods.wide.limit=" + methodLimit);
        app.serve(List.of(METHOD, LOCKED));
        synchronized (app.lock) {
            app.occupy(LOCKED, "web");
            callTimes(6, "web");
        }
        browser.open(app.page());

        browser.awaitText(".finding", key);
        assertThat(browser.texts("#tiles code")).containsExactly(key);
        assertThat(browser.texts("#pools code")).containsExactly(key);
        assertThat(browser.cell("methods", METHOD, "Refused")).isEqualTo("6");
        browser.click("Pause");
        browser.click(METHOD);
        browser.awaitText("#settings td", "methods.wide.limit");
        assertThat(browser.texts("#refusals td")).containsExactly("The queue was full", key, "6");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void whatACallAllocatesDoesNotFallWhileMostAreRefused() throws IOException {
        start("rpc-resources.slots.limit=1", "rpc-resources.slots.queue-capacity=0");
        app.serve(List.of(METHOD, LOCKED));
        app.call(METHOD, "web", 50);
        browser.open(app.page());
        until(() ->
                assertThat(browser.cell("methods", METHOD, "Allocated a call")).endsWith("B"));
        String allocated = browser.cell("methods", METHOD, "Allocated a call");

        synchronized (app.lock) {
            app.occupy(LOCKED, "web");
            callTimes(50, "web");
        }

        until(() -> assertThat(browser.cell("methods", METHOD, "Refused")).isEqualTo("50"));
        assertThat(browser.cell("methods", METHOD, "Allocated a call")).isEqualTo(allocated);
        browser.click(METHOD);
        browser.awaitText("#totals", "Allocated a call that ran" + allocated);
    }

    @Test
    void aCallersRowGivesACapToCopyOrApplyAndOnlyTheLastMinutesRefusalsStandOut() throws IOException {
        start(WatchedApp.ADMIN_OPEN, WatchedApp.NAMES_CALLERS);
        app.serve(List.of(METHOD));
        callTimes(1, "007");
        callTimes(1, "web");
        browser.open(startProxy());
        until(() -> assertThat(proxy.writes).isNotEmpty());
        browser.awaitRefreshes();

        browser.clickOn("[aria-label='Limit: 007']");
        browser.type("#limit-kind", "A weight");
        browser.awaitText("dialog", "weight: 0.5", "acts only under slots.fair-share");
        browser.type("#limit-kind", Keys.HOME);
        browser.type("#limit-value", Keys.chord(Keys.CONTROL, "a"), "0.1");
        browser.screenshot("limit");
        browser.click("Copy");
        browser.awaitText("#notices", "Copied.");
        assertThat((String) browser.clipboard())
                .startsWith("rpc-resources:\n  callers:\n")
                .endsWith(":\n      match: \"007\"\n      calls-per-second: 0.1\n");
        browser.click("Apply now");
        until(() -> assertThat(browser.cell("callers", "007", "Caps")).isEqualTo("0.1 calls a second"));
        callTimes(20, "007");

        browser.open(proxy.page());
        assertThat(browser.texts("#callers td:first-child")).containsExactlyInAnyOrder("007being refused", "web");
        assertThat(browser.texts("#tiles code")).singleElement().asString().matches("callers\\..+\\.calls-per-second");

        // The figures as they will be in a minute, when only the totals have those refusals.
        proxy.figures = json -> json.replaceAll("\"refusals\":\\[[^]]*]", "\"refusals\":[]")
                .replaceAll("\"rejectedLastMinute\":\\d+", "\"rejectedLastMinute\":0");
        until(() -> assertThat(browser.texts("#callers .bad, #methods .bad, #tiles code"))
                .isEmpty());
        browser.click(METHOD);
        browser.awaitText("#refusals", "Nothing was refused in the last minute", "Since startup. Its caller was over");
        assertThat(browser.texts("#refusals .bad, #totals .bad")).isEmpty();
        browser.assertNoBrokenFigureOrError();
    }
}
