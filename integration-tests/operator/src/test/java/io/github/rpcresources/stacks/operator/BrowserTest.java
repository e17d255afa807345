package io.github.rpcresources.stacks.operator;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.boot.WebApplicationType;

/** One browser for a class's tests, and one app for each. */
abstract class BrowserTest {
    static Browser browser;

    WatchedApp app;

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    @AfterEach
    void stopApp() {
        browser.go("about:blank");
        app.close();
    }

    void start(String... properties) {
        app = new WatchedApp(WebApplicationType.SERVLET, properties);
    }
}
