package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.autoconfigure.live.SettingOverride;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.spi.Spi;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;
import org.springframework.boot.WebApplicationType;

/** From the page to the cure, behind a sign-in, a proxy's prefix and a strict Content-Security-Policy. */
class PageAdminTest extends BrowserTest {
    private static final String METHOD = "test.Wide/Costly";

    private static final String LOCKED = "test.Wide/Locked";

    private static final String JSON = "test.Wide/Json";

    private void signIn(WebApplicationType web) throws IOException {
        app = new WatchedApp(
                web,
                WatchedApp.ADMIN_OPEN,
                "test.sign-in=true",
                "server.forward-headers-strategy=framework",
                "rpc-resources.callers.gold.match=acme",
                "rpc-resources.callers.gold.weight=4");
        app.serve(List.of(METHOD, LOCKED, JSON));
        browser.signIn(startProxy(), "ops", "secret");
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void aSuggestionIsAppliedOnlyAfterAConfirmationAndCanBeEnded(WebApplicationType web) throws IOException {
        signIn(web);
        assertThat(browser.texts(".finding pre")).containsExactly("rpc-resources:\n  slots:\n    fair-share: true");

        browser.click("Apply");
        browser.press(Keys.ENTER);
        assertThat(live().overrides()).isEmpty();
        browser.click("Apply");
        browser.screenshot("confirmation");
        browser.click("Apply now");

        browser.awaitText("#overrides td", "slots.fair-share", "ops");
        assertThat(live().overrides()).extracting(SettingOverride::value).containsExactly("true");
        browser.click("End");
        browser.click("End it");
        until(() -> assertThat(browser.texts("#overrides")).isEmpty());
        assertThat(live().overrides()).isEmpty();
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void aMethodThatWaitsForALockShowsThatInItsBarItsRunningCallAndItsWallProfile() throws IOException {
        signIn(WebApplicationType.SERVLET);
        synchronized (app.lock) {
            var unused = app.start(LOCKED, "web", 0);
            Call job = Spi.of(app.resources).calls().beginJob("Stock.recount");
            try (CpuScope scope = job.workContext().begin()) {
                browser.awaitText("#running td", "Waiting for a lock: " + WatchedApp.class.getName());
                browser.click(LOCKED);
                browser.awaitText("#time li:first-child", "Waiting for a lock");
                browser.awaitText("#waited-for-rows td", "Stock.recount");

                browser.click("Take a wall profile");

                browser.awaitText("#lines-rows tr:first-child", "WatchedApp.underLock:", "Stock.recount, at ");
                browser.screenshot("wall-profile");
                browser.assertNoBrokenFigureOrError();

                browser.click("Take a CPU profile");
                browser.awaitText("#profile", "too few samples");
                browser.click("The wall profile");
                browser.awaitText("#lines-rows tr:first-child", "WatchedApp.underLock:");
            }
            job.conclude(new Failure("IllegalStateException", Failure.Blame.SERVER));
            job.finish();
        }
        browser.open(proxy.page());
        browser.awaitText("#jobs-rows td", "Stock.recount", "100%");
        browser.click("Stock.recount");
        browser.awaitText("#owner", "1 of its 1 runs failed", "Where its time goes");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void onWebFluxARunawayCallLeadsToItsLineOfCodeAndIsCancelled() throws IOException {
        signIn(WebApplicationType.REACTIVE);
        Future<?> call = app.start(METHOD, "web", 100_000);
        browser.awaitText("#running td", METHOD);
        browser.click(METHOD);
        browser.awaitText("#profile button", "Take a CPU profile");

        browser.click("Take a CPU profile");

        browser.awaitText("#lines-rows tr:first-child", "WatchedApp.burn:");
        browser.type("#search", "bigint");
        assertThat(browser.texts(".flame .found")).isNotEmpty().allMatch(frame -> frame.contains("BigInteger"));
        browser.screenshot("profile");
        String burn = browser.texts(".flame button").stream()
                .filter(frame -> frame.startsWith("WatchedApp.burn"))
                .findFirst()
                .orElseThrow();
        browser.click(burn);
        browser.reload();
        assertThat(browser.texts(".flame > div:nth-child(2) button")).containsExactly(burn);
        assertThat(browser.texts(".flame .found")).isNotEmpty();

        browser.click("Cancel");
        browser.awaitText("dialog", "The work stops at its next checkpoint");
        assertThat(call.isDone()).isFalse();
        browser.click("Cancel the call");
        assertThatThrownBy(call::get).hasMessageContaining("cancelled by an operator");
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void aProfileNamesTheAppsLineAndNotItsLibrarysAndOutlastsOneThatAReloadLoses() throws IOException {
        signIn(WebApplicationType.SERVLET);
        Future<?> call = app.start(JSON, "web", 100_000);
        browser.click(JSON);
        browser.click("Take a CPU profile");

        browser.awaitText("#lines-rows tr:first-child", "WatchedApp.burn:");
        call.cancel(true);
        assertThat(browser.texts(".flame .library")).anyMatch(frame -> frame.startsWith("ObjectMapper.valueToTree"));

        browser.click("← Overview");
        browser.click(LOCKED);
        browser.click("Take a wall profile");
        browser.awaitText("#profile", "Sampling for 10 seconds");
        browser.click("← Overview");
        browser.click(JSON);
        browser.awaitText("#profile", "A profile of " + LOCKED + " is being taken", "WatchedApp.burn:");
        browser.reload();
        browser.awaitText("#profile", "The reload lost the profile", "WatchedApp.burn:");
        assertThat(browser.texts("#profile [aria-disabled=true]")).contains("Take a CPU profile");

        until(() -> assertThat(browser.texts("#profile [aria-disabled=false]")).contains("Take a CPU profile"));
        browser.click("← Overview");
        browser.click(LOCKED);
        browser.click("Take a wall profile");
        browser.awaitText("#profile", "too few samples");
        browser.click("← Overview");
        browser.click(JSON);
        browser.awaitText("#lines-rows tr:first-child", "WatchedApp.burn:");
    }
}
