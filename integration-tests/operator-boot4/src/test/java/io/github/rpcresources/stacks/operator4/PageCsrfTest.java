package io.github.rpcresources.stacks.operator4;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.config.Customizer.withDefaults;

import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.live.SettingOverride;
import io.github.rpcresources.stacks.browser.Browser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;

/** The page's writes, under the ways in which Spring Security 7 can want its CSRF token from a cookie. */
class PageCsrfTest {
    @EnableAutoConfiguration
    static class App {
        @Bean
        SecurityFilterChain security(HttpSecurity http, Environment test) {
            http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated());
            if (test.getRequiredProperty("test.csrf").equals("spa")) {
                http.csrf(csrf -> csrf.spa());
            } else {
                http.csrf(csrf -> csrf.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse()));
            }
            boolean hasForm = test.getRequiredProperty("test.sign-in").equals("form");
            return (hasForm ? http.formLogin(withDefaults()) : http.httpBasic(withDefaults())).build();
        }
    }

    @ParameterizedTest
    @CsvSource({"spa, form", "spa, basic", "masked, form"})
    void aSuggestionIsAppliedAndEnded(String csrf, String signIn) {
        try (var app = new SpringApplicationBuilder(App.class)
                        .properties(
                                "test.csrf=" + csrf,
                                "test.sign-in=" + signIn,
                                "server.address=127.0.0.1",
                                "server.port=0",
                                "spring.security.user.name=ops",
                                "spring.security.user.password=secret",
                                "management.endpoints.web.exposure.include=*",
                                "management.endpoint.rpcresourcesadmin.access=unrestricted",
                                "rpc-resources.callers.gold.match=acme",
                                "rpc-resources.callers.gold.weight=4")
                        .run();
                var browser = new Browser()) {
            LiveSettings live = app.getBean(LiveSettings.class);
            String page =
                    "127.0.0.1:" + app.getEnvironment().getProperty("local.server.port") + "/actuator/rpcresources";
            if (signIn.equals("form")) {
                browser.signIn("http://" + page, "ops", "secret");
            } else {
                browser.open("http://ops:secret@" + page);
            }

            browser.awaitRefreshes();
            browser.click("Apply");
            browser.click("Apply now");

            browser.awaitText("#overrides td", "slots.fair-share", "ops");
            assertThat(live.overrides()).extracting(SettingOverride::key).containsExactly("slots.fair-share");
            browser.click("End");
            browser.click("End it");
            until(() -> assertThat(browser.texts("#overrides")).isEmpty());
            assertThat(live.overrides()).isEmpty();
        }
    }
}
