package io.github.rpcresources.stacks.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.autoconfigure.live.LiveSettings;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CloudFoundryTest {
    private static final String ACCESS = "management.endpoint.rpcresourcesadmin.access=";
    private static final String CAP = "management.endpoints.access.max-permitted=";
    private static final String SETTINGS = "/rpcresourcesadmin/settings";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private FakeCloudController controller;
    private ConfigurableApplicationContext app;

    @BeforeAll
    void startController() throws Exception {
        controller = new FakeCloudController();
    }

    @AfterAll
    void stopController() {
        controller.close();
    }

    @AfterEach
    void stop() {
        app.close();
    }

    private void start(WebApplicationType type, String properties) {
        app = new SpringApplicationBuilder(App.class)
                .web(type)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.main.cloud-platform=cloud_foundry",
                        "vcap.application.application_id=" + FakeCloudController.APP_ID,
                        "vcap.application.cf_api=" + controller.url())
                .properties(properties.split(" ", -1))
                .run();
    }

    private HttpResponse<String> send(String method, String path, String json) throws Exception {
        String port = app.getEnvironment().getProperty("local.server.port");
        return http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/cloudfoundryapplication" + path))
                        .header("Authorization", "bearer " + controller.token())
                        .header("Content-Type", "application/json")
                        .method(method, BodyPublishers.ofString(json.replace('\'', '"')))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static void assertAnswer(HttpResponse<String> response, int status, String text) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(response.body()).contains(text);
    }

    @ParameterizedTest
    @CsvSource({
        "SERVLET, " + ACCESS + "read-only",
        "REACTIVE, " + ACCESS + "read-only",
        "SERVLET, " + ACCESS + "unrestricted " + CAP + "read-only"
    })
    void aReadOnlyEndpointRefusesEveryWrite(WebApplicationType type, String properties) throws Exception {
        start(type, properties);
        LiveSettings live = app.getBean(LiveSettings.class);
        live.override(Map.of("slots.limit", "4"), Duration.ofHours(1), null);

        assertAnswer(send("POST", SETTINGS, "{'key': 'slots.limit', 'value': '9'}"), 403, "read-only");
        assertAnswer(send("DELETE", SETTINGS + "/slots.limit", ""), 403, "read-only");
        assertAnswer(send("DELETE", "/rpcresourcesadmin/calls/1", ""), 403, "read-only");
        assertAnswer(send("GET", SETTINGS, ""), 200, "\"value\":\"4\"");
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void anOpenEndpointTakesTheSameBodiesAsElsewhere(WebApplicationType type) throws Exception {
        start(type, ACCESS + "unrestricted");

        assertAnswer(send("POST", SETTINGS, "{'settings': {'slots.limit': 9}}"), 200, "\"value\":\"9\"");
        assertAnswer(send("POST", SETTINGS, "null"), 400, "must be a JSON object");
        assertAnswer(send("POST", SETTINGS, " ".repeat(70_000)), 413, "at most 64 KB");
    }

    @ParameterizedTest
    @CsvSource({"management.endpoint.rpcresources.access=none", ACCESS + "unrestricted " + CAP + "none"})
    void aShutEndpointIsNotThere(String properties) throws Exception {
        start(WebApplicationType.SERVLET, properties);

        for (String path : List.of("/rpcresources", "/rpcresources/about", SETTINGS, "/rpcresourcesadmin/profile")) {
            assertThat(send("GET", path, "").statusCode()).as(path).isIn(403, 404);
        }
        assertThat(send("GET", "", "").body()).contains("_links").doesNotContain("rpcresources");
    }
}
