package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.server.PathContainer;

class RouteMatchTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /reports/**",
                "get /reports/**",
                "  Get   /reports/**  ",
                "GET\t/reports/**",
                "GET\u00a0/reports/**",
                "GET reports/**"
            })
    void caseSpacesAndTheLeadingSlashDoNotMatter(String text) {
        assertThat(RouteMatch.parse(text)).hasToString("GET /reports/**");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/reports/**", "reports/**", " /reports/** ", "* /reports/**"})
    void withNoMethodItFitsEveryMethod(String text) {
        assertThat(RouteMatch.parse(text).matches("DELETE", PathContainer.parsePath("/reports/7")))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            value = {
                "GET /reports/** => HEAD => /reports => true",
                "GET /reports/** => POST => /reports => false",
                "/reports/** => GET => /%72eports;v=1/x => true",
                "/reports/* => GET => /reports/a/b => false",
                "/orders/{id:\\d{1,3}|new} => GET => /orders/new => true",
                "/files/{*rest} => GET => /files/a/b => true",
                "/v1/books/{id}:publish => POST => /v1/books/7:publish => true",
                "/options/** => GET => /options/x => true",
                "** => GET => /anything => true"
            })
    void matchesAsARequestMappingDoes(String text, String method, String path, boolean matches) {
        assertThat(RouteMatch.parse(text).matches(method, PathContainer.parsePath(path)))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            value = {
                "GETT /reports => is not one of GET",
                "GET,POST /reports => is not one of GET",
                "GET POST /reports => more words",
                "/reports GET => more words",
                "GET => needs a space and a path",
                "get/reports => needs a space and a path",
                "/a,/b => a list",
                "GET http://shop.example/reports => a URL",
                "/search?q=shoes => no query",
                "\"/reports\" => quotation marks",
                "/reports//daily => two slashes",
                "/orders/:id => written as {name}",
                "/reports/.* => regular expression",
                "/reports** => the last segment",
                "/reports/**/pdf => the last segment",
                "/orders/{id => close capture"
            })
    void mistakeIsNamedWithARightForm(String text, String cause) {
        assertThatThrownBy(() -> RouteMatch.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(text, cause, "GET /reports/**");
    }
}
