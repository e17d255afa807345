package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.WebApp.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.LoadReport;
import java.net.http.HttpResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Covers {@code HttpLoadReportsAutoConfiguration}, {@code LoadHeader}, {@code ServletLoadFilter} and {@code ReactiveLoadFilter}. */
@Timeout(120)
class HttpLoadReportsTest {
    private static final String HEADER = "endpoint-load-metrics";
    private static final String OWN = "TEXT named_metrics.queue=0.5";

    @RestController
    static class Handlers {
        @GetMapping("/reports/{whose}")
        ResponseEntity<String> report(@PathVariable String whose) {
            return ResponseEntity.ok()
                    .header(HEADER, whose.equals("own") ? OWN : new LoadReport(77, 0, 1, 0).text())
                    .body(whose);
        }

        @GetMapping("/throws")
        String fail() {
            throw new IllegalStateException("expected");
        }
    }

    private static List<String> reportsOn(WebApp app, String path, int status) {
        HttpResponse<String> response = app.get(path).join();
        assertThat(response.statusCode()).isEqualTo(status);
        return response.headers().allValues(HEADER);
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void everyResponseHasOneReportAndTheAppsOwnWins(WebApplicationType type) {
        try (var app = new WebApp(
                type, "rpc-resources.load-reports.enabled=true", "spring.main.sources=" + Handlers.class.getName())) {
            Map.of("/echo/a", 200, "/secure/me", 401, "/nowhere", 404, "/throws", 500, "/reports/upstream", 200)
                    .forEach((path, status) -> assertThat(reportsOn(app, path, status))
                            .as(path)
                            .singleElement()
                            .matches(LoadReport::isOurs)
                            .matches(report -> !report.contains("utilization=77.")));
            assertThat(reportsOn(app, "/reports/own", 200)).containsExactly(OWN);
            until(() -> assertThat(reportsOn(app, "/echo/a", 200).get(0)).containsPattern("rps_fractional=[2-9]"));

            app.gates.clear();
            app.saturate("/hold/full");
            until(() -> assertThat(reportsOn(app, "/echo/a", 503).get(0)).containsPattern("eps=[1-9]"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void actuatorsRequestsAreNoLoadOnAnyPath(WebApplicationType type) {
        try (var app = new WebApp(
                type,
                "rpc-resources.load-reports.enabled=true",
                "management.endpoints.web.base-path=/ops",
                "management.endpoints.web.path-mapping.rpcresources=costs")) {
            Set<String> reports = new HashSet<>();
            while (reports.size() < 10) {
                Stream.of("/ops", "/ops/health", "/ops/costs/about")
                        .forEach(path -> reports.addAll(reportsOn(app, path, 200)));
            }

            assertThat(reports).allMatch(report -> report.contains("rps_fractional=1.0"));
            until(() -> assertThat(reportsOn(app, "/echo/a", 200).get(0)).containsPattern("rps_fractional=[2-9]"));
        }
    }
}
