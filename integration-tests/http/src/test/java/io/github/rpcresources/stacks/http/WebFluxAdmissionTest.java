package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.WebApp.until;
import static io.github.rpcresources.stacks.http.WebFluxApp.TENANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.cpu.CpuSnapshot;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import reactor.core.scheduler.Schedulers;

/** Covers {@code ReactiveAdmissionFilter}, {@code WatchedExchange}, {@code SingleValues} and {@code WebFluxCors}. */
class WebFluxAdmissionTest extends AdmissionContract {
    WebFluxAdmissionTest() {
        super(WebApplicationType.REACTIVE);
    }

    @ParameterizedTest
    @CsvSource({"quick, parallel-", "blocking, boundedElastic-"})
    void waiterResumesOnItsOwnKindOfThreadWithItsOwnContext(String tenant, String thread) {
        Schedulers.onScheduleHook("tenant", WebFluxAdmissionTest::withTenantOfThisThread);
        try {
            var unused = app.hold("first");
            var waiter = app.queue(app.request("/where").header("x-tenant", tenant));

            TENANT.set("whoever frees the slot");
            app.gates.open("first");

            assertThat(waiter.join().body()).startsWith(thread).endsWith(" local=" + tenant + " context=" + tenant);
        } finally {
            TENANT.remove();
            Schedulers.resetOnScheduleHook("tenant");
        }
    }

    private static Runnable withTenantOfThisThread(Runnable task) {
        String tenant = TENANT.get();
        return () -> {
            TENANT.set(tenant);
            try {
                task.run();
            } finally {
                TENANT.remove();
            }
        };
    }

    @Test
    void waiterWhoseClientGoesLeavesTheQueue() throws IOException {
        var unused = app.hold("first");
        try (Socket waiter = app.connect("/echo/gone")) {
            app.awaitPool(1, 1);
        }
        app.awaitPool(1, 0);
    }

    @Test
    void holderWhoseClientGoesReturnsItsSlot() throws IOException {
        try (Socket holder = app.connect("/hold/gone")) {
            until(() -> assertThat(app.gates.reached).contains("gone"));
            app.awaitPool(1, 0);
        }
        app.awaitPool(0, 0);
    }

    @Test
    void handlerThatBlocksKeepsItsSlot() {
        assertKeepsItsSlot(app.request("/blocks/first").header("x-tenant", "blocking"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/idle/in-a-mono", "/idle/by-hand"})
    void idleStreamBehindAMonoHoldsNoSlot(String path) {
        assertIdleStreamHoldsNoSlot(app.request(path));
    }

    @ParameterizedTest
    @CsvSource({"Иван, 2", "Schröder, 1"})
    void callerThatAFilterHasNamedInTextKeepsItsNameAndItsSettings(String name, double weight) {
        assertThat(app.status("/echo/x?caller=" + URLEncoder.encode(name, StandardCharsets.UTF_8)))
                .isEqualTo(200);

        until(() -> assertThat(app.resources.snapshot().cpu().callers())
                .extracting(CpuSnapshot.Caller::name, CpuSnapshot.Caller::weight)
                .contains(tuple(name, weight)));
    }

    @Test
    void filesCanStillBeSentWithoutCopying() {
        assertThat(app.get("/zero-copy").join().body()).isEqualTo("true");
    }

    @Test
    void uploaderThatLeavesWhileItWaitsAgainLeavesNoSlot() throws IOException {
        takeIdleSlotsSoon(1);
        long before = app.pool().arrivals();
        try (Socket upload = app.open("POST /upload/text", "Content-Length: 1")) {
            until(() -> assertThat(app.pool().arrivals()).isEqualTo(before + 1));
            var unused = app.get("/kept/hold/other");
            until(() -> assertThat(app.gates.reached).contains("other"));
            upload.getOutputStream().write('x');
            app.awaitPool(1, 1);
        }
        neverTakeIdleSlots();

        app.gates.open("other");

        app.awaitPool(0, 0);
    }

    @Test
    void waitersHoldNoThreads() {
        var unused = app.hold("first");
        var waiters =
                IntStream.range(0, 150).mapToObj(i -> app.get("/echo/" + i)).toList();
        app.awaitPool(1, 150);

        assertThat(app.status("/actuator/health")).isEqualTo(200);

        app.gates.open("first");
        assertThat(waiters).allMatch(waiter -> waiter.join().statusCode() == 200);
    }
}
