package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Which changes the page offers, what it promises of them, and what it says afterwards. */
class PageWritesTest extends BrowserTest {
    private static final String LOCKED = "test.Wide/Locked";

    /** A weight with no fair shares makes for a suggestion that can be applied. */
    private void startWithASuggestion(String property) {
        start(
                WatchedApp.ADMIN_OPEN,
                "rpc-resources.callers.gold.match=acme",
                "rpc-resources.callers.gold.weight=4",
                property);
    }

    @Test
    void underACapOnAccessThatCapIsNamedAndNothingIsOffered() {
        startWithASuggestion("management.endpoints.access.max-permitted=read-only");

        browser.open(app.page());

        browser.awaitText(".cure", "To apply it here, set management.endpoints.access.max-permitted=unrestricted.");
        assertThat(browser.texts(".cure button")).containsExactly("Copy");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void aUserWhoMayOnlyReadIsOfferedNoWriteAndOneWhoLosesTheRightIsNoLonger() throws IOException {
        startWithASuggestion(WatchedApp.NAMES_CALLERS);
        override("slots.max-wait", "2s");
        browser.open(startProxy());
        browser.click("Apply");

        WatchedApp.deniesWrites = true;
        browser.click("Apply now");

        browser.awaitText("dialog", "Your sign-in does not allow this.");
        browser.click("Go back");
        browser.awaitText(".cure", "You cannot apply it here");
        assertThat(proxy.writes).containsExactly("POST /check", "POST /settings", "POST /check");

        proxy.writes.clear();
        browser.reload();
        browser.awaitText(".cure", "You cannot apply it here");
        browser.awaitRefreshes();
        assertThat(browser.texts("button")).contains("Copy").doesNotContain("Apply", "End");
        assertThat(proxy.writes).containsExactly("POST /check");
    }

    @Test
    void writesAreOfferedOnceABusyProxyLetsThemThrough() throws IOException {
        startWithASuggestion(WatchedApp.NAMES_CALLERS);
        String page = startProxy();
        proxy.mode = PrefixProxy.Mode.TOO_BUSY_FOR_WRITES;
        browser.open(page);
        until(() -> assertThat(proxy.writes).hasSizeGreaterThan(1));
        assertThat(browser.texts(".cure").get(0)).doesNotContain("Apply", "You cannot");

        proxy.mode = PrefixProxy.Mode.FORWARD;

        browser.awaitText(".cure button", "Apply");
    }

    @Test
    void aSlowWriteSaysThatItIsUnderWayAndItsOutcomeComesOnceAndClosesNoOtherDialog() throws IOException {
        startWithASuggestion(WatchedApp.NAMES_CALLERS);
        override("slots.max-wait", "2s");
        browser.open(startProxy());
        proxy.mode = PrefixProxy.Mode.HOLD_WRITES;

        browser.click("Apply");
        browser.click("Apply now");
        browser.click("Apply now");
        browser.awaitText("dialog", "Closing this does not take it back");
        browser.click("Close");
        browser.awaitText("#notices", "Applying slots.fair-share: waiting for the server.");
        browser.click("End");
        proxy.mode = PrefixProxy.Mode.FORWARD;

        until(() -> assertThat(browser.texts("#notices p"))
                .singleElement()
                .asString()
                .startsWith("Applied slots.fair-share."));
        assertThat(proxy.writes).containsOnlyOnce("POST /settings");
        assertThat(browser.texts("dialog[open] h2")).containsExactly("End the override of slots.max-wait?");

        proxy.mode = PrefixProxy.Mode.HOLD_WRITES;
        browser.click("End it");
        browser.click("Close");
        live().end("slots.max-wait", "somebody else");
        proxy.mode = PrefixProxy.Mode.FORWARD;

        browser.awaitText("#notices .failure", "Ending the override of slots.max-wait: ", "is not overridden");
        assertThat(browser.texts("#notices .failure")).hasSize(1);
        browser.click("Dismiss");
        assertThat(browser.texts("#notices .failure")).isEmpty();
    }

    @Test
    void aCancelSaysWhetherTheWorkGoesOnAndLeavesOneFindingForEachCauseWorstFirst() throws IOException {
        start(
                WatchedApp.ADMIN_OPEN,
                "rpc-resources.methods.locked.match=" + LOCKED,
                "rpc-resources.methods.locked.on-cancel=continue");
        app.serve(List.of(LOCKED, "test.Wide/Unset"));
        override("slots.max-wait", "2s");
        override("slots.limit", "1");
        override("slots.queue-capacity", "0");
        synchronized (app.lock) {
            Future<?> call = app.start(LOCKED, "web", 0);
            browser.open(app.page());
            browser.awaitText("#running td", "Cancel");
            for (int i = 0; i < 6; i++) {
                app.call("test.Wide/Unset", "web", 0);
            }

            browser.click("Cancel");
            assertThat(browser.texts("dialog").get(0))
                    .contains("The work goes on")
                    .doesNotContain("stops at");
            browser.click("Cancel the call");

            assertThatThrownBy(call::get).hasMessageContaining("cancelled by an operator");
            browser.awaitText("#running .tag", "abandoned");
            assertThat(browser.texts("#running td button")).isEmpty();
        }

        browser.awaitText("#advice .finding", "refused");
        assertThat(browser.texts(".finding .tag")).endsWith("notice").containsOnlyOnce("notice");
        assertThat(browser.texts(".finding.notice").get(0))
                .contains("slots.max-wait", "slots.limit", "slots.queue-capacity");
        assertThat(browser.texts(".suggestion")).doesNotHaveDuplicates().noneMatch(text -> text.contains("timeout"));
        browser.clickOn("#verdict button");
        browser.assertInView("#more-advice .finding");

        browser.click("test.Wide/Unset");
        until(() -> assertThat(browser.cell("settings", "on-cancel", "Value")).startsWith("unset"));
        browser.assertNoBrokenFigureOrError();
    }
}
