package io.github.rpcresources.stacks.operator;

import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.stacks.browser.Browser;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.boot.WebApplicationType;

/** One browser for a class's tests, and one app for each. */
abstract class BrowserTest {
    static Browser browser;

    WatchedApp app;
    PrefixProxy proxy;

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
        if (proxy != null) {
            proxy.close();
        }
        app.close();
    }

    void start(String... properties) {
        app = new WatchedApp(WebApplicationType.SERVLET, properties);
    }

    /** Returns the page's URL there. */
    String startProxy() throws IOException {
        proxy = new PrefixProxy(app.origin("server"));
        return proxy.page();
    }

    LiveSettings live() {
        return app.context.getBean(LiveSettings.class);
    }

    void override(String key, String value) {
        live().override(Map.of(key, value), Duration.ofHours(1), "a test");
    }
}
