package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;

class AdminAccessTest {
    private static final String SETTINGS = "/actuator/rpcresourcesadmin/settings";

    @ParameterizedTest
    @CsvSource({
        "management.endpoints.access.default=unrestricted, 404, 404",
        "management.endpoint.rpcresourcesadmin.access=read-only, 200, 405",
        "management.endpoint.rpcresourcesadmin.access=unrestricted management.endpoints.access.max-permitted=read-only, 200, 405"
    })
    void onlyItsOwnPropertyOpensItAndNoFurtherThanThatSays(String properties, int toRead, int toWrite) {
        String all = "management.endpoints.web.exposure.include=* management.endpoints.access.default=unrestricted "
                + properties;
        try (var app = new WebApp(WebApplicationType.SERVLET, all.split(" ", -1))) {
            var post = app.request(SETTINGS)
                    .header("Content-Type", "application/json")
                    .POST(BodyPublishers.ofString("{\"key\": \"slots.limit\", \"value\": \"9\"}"));

            assertThat(app.status(SETTINGS)).isEqualTo(toRead);
            assertThat(app.send(post).join().statusCode()).isEqualTo(toWrite);
            assertThat(app.send(app.request("/actuator/rpcresourcesadmin/calls/1")
                                    .DELETE())
                            .join()
                            .body())
                    .doesNotContain("No call with the id");
            assertThat(app.pool().limit()).isEqualTo(1);
        }
    }
}
