package io.github.rpcresources.stacks.backends;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.time.TimeKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Boot's own pool on a real PostgreSQL. Covers {@code HikariPools} and {@code HikariPoolsAutoConfiguration}. */
class DatabaseTest {
    private static int port;
    private static Process database;

    @EnableAutoConfiguration
    @RestController
    static class App {
        private final JdbcTemplate jdbc;

        App(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @GetMapping({"/slow", "/starved"})
        void query() {
            jdbc.execute("select pg_sleep(5)");
        }
    }

    @BeforeAll
    static void startTheDatabase() throws IOException {
        try (var free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        database = new ProcessBuilder("../postgres", Integer.toString(port))
                .redirectErrorStream(true)
                .start();
        assertThat(database.inputReader(StandardCharsets.UTF_8).readLine()).isEqualTo("ready");
    }

    @AfterAll
    static void stopIt() throws IOException {
        database.getOutputStream().close();
        database.onExit().join();
    }

    private static void expect(ConfigurableApplicationContext app, String path, TimeKind kind, String name) {
        var uri = URI.create("http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port") + path);
        var unused =
                HttpClient.newHttpClient().sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding());

        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(
                                app.getBean(RpcResources.class).snapshot().routes())
                        .filteredOn(route -> route.name().equals("GET " + path))
                        .flatExtracting(RouteSnapshot::waitedFor)
                        .anySatisfy(wait -> {
                            assertThat(wait.kind()).isEqualTo(kind);
                            assertThat(wait.name()).startsWith(name);
                            assertThat(wait.share()).isGreaterThan(0.5);
                        }));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExhaustedPoolIsNamedAndToldFromASlowQuery(boolean virtual) throws SQLException {
        Assumptions.assumeTrue(!virtual || Runtime.version().feature() >= 21);
        try (var app = new SpringApplicationBuilder(App.class)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.threads.virtual.enabled=" + virtual,
                        "spring.datasource.url=jdbc:postgresql://127.0.0.1:" + port + "/postgres",
                        "spring.datasource.username=test",
                        "spring.datasource.hikari.pool-name=orders",
                        "spring.datasource.hikari.maximum-pool-size=1")
                .run()) {
            expect(app, "/slow", TimeKind.IO, "org.postgresql.");

            try (Connection taken = app.getBean(DataSource.class).getConnection()) {
                expect(app, "/starved", TimeKind.POOL, "orders");
            }
        }
    }
}
