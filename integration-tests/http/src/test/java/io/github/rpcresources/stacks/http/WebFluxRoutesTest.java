package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;

/**
 * Covers {@code ReactiveAccountingFilter}, {@code FirstInDispatch}, {@code StreamedResults} and
 * {@code SubscribedForRequest}.
 */
class WebFluxRoutesTest extends RoutesContract {
    WebFluxRoutesTest() {
        super(WebApplicationType.REACTIVE);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 204, 304})
    void anAnswerThatLeavesBeforeItsChainCompletesHasNotFailed(int status) throws IOException {
        String name = "GET /lingers/{status}";

        try (Socket socket = app.connect("/lingers/" + status)) {
            WebApp.readUntil(socket, "HTTP/1.1 " + status);
        }
        app.gates.open("lingers-" + status);

        WebApp.until(() -> assertThat(route(name).inFlight()).isZero());
        assertThat(route(name).failedByStatus()).isEmpty();
    }

    @Test
    void aClientThatLeavesBeforeTheAnswerHasCancelled() throws IOException {
        try (Socket unused = app.connect("/gone/hold/left")) {
            WebApp.until(() -> assertThat(app.gates.reached).contains("left"));
        }

        WebApp.until(() ->
                assertThat(route("GET /{section}/hold/{name}").failedByStatus()).containsOnlyKeys("cancelled"));
    }
}
