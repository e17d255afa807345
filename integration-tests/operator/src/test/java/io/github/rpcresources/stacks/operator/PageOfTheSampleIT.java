package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.stacks.browser.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The page of the sample app, in a process of its own, while its scraper floods it. */
class PageOfTheSampleIT {
    private static final Path JAR = Path.of("../../sample-app/target/sample-app.jar");
    private static final Path LOG = Path.of("target/sample.log");
    private static final Pattern PORT = Pattern.compile("Tomcat started on port (\\d+) ");
    private static final String SEARCH = "shop.v1.Catalog/Search";

    private Browser browser;
    private Process sample;

    @BeforeEach
    void start() throws IOException {
        browser = new Browser();
        assertThat(JAR).as("The sample's jar, from ./mvnw package").exists();
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        sample = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        JAR.toString(),
                        "--server.port=0",
                        "--grpc.server.port=0")
                .redirectErrorStream(true)
                .redirectOutput(LOG.toFile())
                .start();
    }

    @AfterEach
    void stop() throws InterruptedException {
        browser.close();
        if (sample != null) {
            sample.destroyForcibly().waitFor();
        }
    }

    private static String page() {
        Optional<String> port = await().atMost(Duration.ofMinutes(3))
                .until(
                        () -> PORT.matcher(Files.readString(LOG))
                                .results()
                                .map(found -> found.group(1))
                                .findFirst(),
                        Optional::isPresent);
        return "http://127.0.0.1:" + port.orElseThrow() + "/actuator/rpcresources";
    }

    @Test
    void theFirstScreenNamesTheScraperAndWhatItFloodsAndNotTheMainCustomer() throws IOException {
        browser.open(page());

        // A sample that starts slowly may miss its first flood. The next comes 90 seconds later.
        await().pollInSameThread().atMost(Duration.ofMinutes(3)).untilAsserted(() -> {
            assertThat(browser.texts("#advice .finding strong")).containsExactly("caller scraper: ");
            assertThat(browser.texts("#cpu-chart .name")).contains(SEARCH);
            assertThat(browser.cell("callers", "scraper", "Refused")).endsWith("k");
        });

        assertThat(browser.texts("#callers td:first-child").get(0)).isEqualTo("scraperheavybeing refused");
        assertThat(browser.texts("#callers .tag")).containsOnlyOnce("heavy");
        assertThat(browser.texts(".finding strong")).noneMatch(subject -> subject.contains("caller web"));
        assertThat(browser.texts("#advice pre").get(0)).contains("match: scraper", "calls-per-second: ");
        assertThat(browser.texts("#methods-rows tr:nth-child(-n+3) a")).contains(SEARCH);
        browser.atEachSize("sample-overview", () -> {
            browser.assertInView("#verdict");
            browser.assertInView("#advice .finding");
            browser.assertInView("#methods-rows tr:nth-child(3)");
        });
        browser.click("What to do");
        browser.assertInView("#advice pre");
        browser.resize(1280, 1500);
        browser.evaluate("scrollTo(0, 0)");
        browser.awaitRefreshes();
        browser.screenshot("sample");

        browser.click(SEARCH);
        browser.click("Take a CPU profile");
        browser.awaitText("#profile", "CPU samples in ");
        assertThat(browser.texts("#refusals code")).contains("methods.search.limit");
        browser.atEachSize("sample-method", () -> browser.evaluate("profile.parentNode.scrollIntoView()"));

        browser.click("← Overview");
        browser.clickOn("[aria-label='Limit: scraper']");
        browser.click("Apply now");
        until(() -> assertThat(browser.cell("callers", "scraper", "Caps")).endsWith("calls a second"));
        browser.assertNoBrokenFigureOrError();
    }
}
