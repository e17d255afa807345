package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.operator.Browser.until;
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
        try (var proxy = new PrefixProxy(app.origin("server"))) {
            browser.open(proxy.page());
            browser.click("Pause");
            browser.awaitText("#trouble", "Paused. The figures are from ");
            app.call(METHOD, "web", 500);
            until(() -> assertThat(Spi.of(app.resources).figures().history().since(Instant.MIN))
                    .anyMatch(point -> point.methods().containsKey(METHOD)));
            browser.click("Resume");
            browser.awaitText("#cpu-chart .name", METHOD);
            browser.assertNoBrokenFigureOrError();

            proxy.mode = PrefixProxy.Mode.HANG;
            browser.awaitText("#trouble", "The server is not answering. The figures are from ");
            proxy.mode = PrefixProxy.Mode.SIGN_IN_PAGE;
            browser.awaitText("#trouble", "asks for a sign-in", "The figures are from ");
            app.close();
            proxy.mode = PrefixProxy.Mode.FORWARD;
            browser.awaitText("#trouble", "cannot be reached");
            browser.evaluate("scrollTo(0, 1000)");
            assertThat(browser.evaluate("trouble.getBoundingClientRect().top >= 0"))
                    .isEqualTo(true);

            start();
            proxy.target = app.origin("server");
            browser.awaitText("#trouble", "The server restarted at ");
            until(() -> assertThat(Spi.of(app.resources).figures().history().since(Instant.MIN))
                    .isNotEmpty());
            browser.reload();

            browser.awaitText("#cpu-chart .name", METHOD);
            browser.screenshot("restarted");
        }
    }
}
