package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.Spi;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the page says and keeps when it stops getting readings. */
class PageConnectionTest extends BrowserTest {
    private static final String METHOD = "test.Wide/Costly";

    @Test
    void aPauseAHangASignInPageAndARestartAreEachSaidAndLoseNoHistory() throws IOException {
        start();
        app.serve(List.of(METHOD));
        browser.open(startProxy());
        browser.click("Pause");
        browser.awaitText("#trouble", "Paused. The figures are from ");
        app.call(METHOD, "web", 500);
        app.awaitInHistory(METHOD);
        browser.click("Resume");
        browser.awaitText("#cpu-chart .name", METHOD);
        browser.assertNoBrokenFigureOrError();

        proxy.mode = PrefixProxy.Mode.HANG;
        browser.awaitText("#trouble", "The server is not answering. The figures are from ");
        assertThat(browser.texts("#verdict")).isEmpty();
        proxy.mode = PrefixProxy.Mode.SIGN_IN_PAGE;
        browser.awaitText("#trouble", "asks for a sign-in", "The figures are from ");
        app.close();
        proxy.mode = PrefixProxy.Mode.FORWARD;
        browser.awaitText("#trouble", "cannot be reached");
        browser.evaluate("scrollTo(0, 1000)");
        assertThat(browser.evaluate("trouble.getBoundingClientRect().top >= 0")).isEqualTo(true);

        start();
        proxy.target = app.origin("server");
        browser.awaitText("#trouble", "The server restarted at ");
        until(() -> assertThat(Spi.of(app.resources).figures().history().since(Instant.MIN))
                .isNotEmpty());
        browser.reload();

        browser.awaitText("#cpu-chart .name", METHOD);
        browser.screenshot("restarted");
    }

    @Test
    void aDeadServerHasNoVerdictEvenInAPause() {
        start();
        browser.open(app.page());
        browser.click("Pause");
        browser.awaitText("#verdict", "too soon to tell");

        app.close();

        browser.awaitText("#trouble", "Paused. The server cannot be reached.");
        assertThat(browser.texts("#verdict")).isEmpty();
        browser.click("Resume");
        browser.awaitText("#advice", "No verdict", "Nothing is known of the server since ");
        assertThat(browser.texts("#verdict")).isEmpty();
    }

    @Test
    void aPauseStillLoadsAMethodsSettingsAndItsLinkShowsThatMomentToOthers() throws IOException {
        String later = "test.Wide/Later";
        start("rpc-resources.methods.costly.match=" + METHOD, "rpc-resources.methods.costly.limit=3");
        app.serve(List.of(METHOD, later));
        app.call(METHOD, "web", 200);
        app.awaitInHistory(METHOD);
        browser.open(app.page());
        browser.click("Pause");
        String link = browser.url();
        List<String> moment = browser.texts("#clock");
        app.call(METHOD, "web", 0);
        app.call(later, "web", 200);
        app.awaitInHistory(later);

        browser.click(METHOD);
        browser.awaitText("#settings td", "methods.costly.limit");
        assertThat(browser.texts("#totals [data-key=Calls] dd")).containsExactly("1");

        browser.evaluate("(addEventListener('pagehide', () => sessionStorage.clear()), 0)");
        browser.open(link);
        assertThat(browser.texts("#clock")).isEqualTo(moment);
        assertThat(browser.cell("recalled", METHOD, "Calls closed")).isEqualTo("1");
        assertThat(browser.texts("#overview").get(0))
                .contains("No verdict", "This link was paused at")
                .doesNotContain(later);
        browser.screenshot("paused-link");
        browser.click(METHOD);
        browser.awaitText("#detail", "in that minute", "methods.costly.limit");
        browser.assertNoBrokenFigureOrError();

        browser.open(app.page() + "#paused=2020-01-01T00:00:00.000Z");
        browser.awaitText("#advice", "history has nothing of the minute before");
        browser.assertNoBrokenFigureOrError();
        browser.click("Resume");
        browser.awaitText("#methods", later);
    }
}
