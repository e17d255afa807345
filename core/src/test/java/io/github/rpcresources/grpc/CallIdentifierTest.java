package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot.Caller;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.WiringNotes;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers' names, shares, figures and advice, on a real server. */
class CallIdentifierTest {
    private static final Context.Key<String> PRINCIPAL = Context.key("principal");

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch open = new CountDownLatch(1);
    private final List<String> served = new CopyOnWriteArrayList<>();

    private static final class Authentication implements ServerInterceptor {
        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            Context known = Context.current().withValue(PRINCIPAL, headers.get(Rpc.key("x-user")));
            return Contexts.interceptCall(known, call, headers, next);
        }
    }

    @AfterEach
    void letHandlersGo() {
        open.countDown();
    }

    private void work() {
        served.add(String.valueOf(PRINCIPAL.get()));
        Work.waitFor(open);
        Work.spin(Duration.ofMillis(2));
    }

    private void start() {
        rpc.beforeAdmission = List.of(new Authentication());
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofHours(1)));
        rpc.serve(Rpc.UNARY, Rpc.answering(this::work)).start();
    }

    private void startWithPrincipals() {
        rpc.wiring = grpc -> grpc.withCallerResolver((call, headers) -> PRINCIPAL.get());
        start();
    }

    /** Returns once the call has its slot, its place or its refusal. */
    @CanIgnoreReturnValue
    private Exchange call(String user) {
        long before = rpc.pool().arrivals();
        Exchange call = rpc.call(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-user", user));
        eventually(() -> rpc.pool().arrivals() > before);
        return call;
    }

    @CanIgnoreReturnValue
    private List<Exchange> calls(String user, int count) {
        return Stream.generate(() -> call(user)).limit(count).toList();
    }

    private List<Caller> rows() {
        open.countDown();
        rpc.settledFigures(Rpc.UNARY);
        return rpc.resources.snapshot().cpu().callers();
    }

    private List<Advice> adviceOn(String subject) {
        return rpc.resources.snapshot().advice().stream()
                .filter(advice -> advice.subject().equals(subject))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void quietCallerGetsIntoAQueueThatAnotherHasFilledAndIsServedEarly(boolean cpuIsMeasured) {
        rpc.settings.cpu(cpu -> cpu.enabled(cpuIsMeasured));
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(20).fairShare(true));
        // Or its first call, which lasts as long as this test takes to fill the queue, is charged to all newcomers.
        rpc.settings.caller("noisy", caller -> {});
        startWithPrincipals();
        calls("noisy", 30);

        Exchange quiet = call("quiet");
        open.countDown();

        assertThat(quiet.code()).isEqualTo(Status.Code.OK);
        assertThat(served.indexOf("quiet")).isLessThan(6);
    }

    @Test
    void pacedMessageOfAQuietCallerOvertakesThoseOfManyStreams() {
        rpc.settings.slots(slots -> slots.limit(1).paceStreams(true).fairShare(true));
        rpc.settings.caller("noisy", caller -> {});
        rpc.serve(Rpc.UPLOAD, (call, headers) -> {
            call.request(1);
            return new ServerCall.Listener<>() {
                @Override
                public void onMessage(byte[] message) {
                    work();
                }
            };
        });
        startWithPrincipals();
        List<Exchange> streams = Stream.concat(Stream.generate(() -> "noisy").limit(12), Stream.of("quiet"))
                .map(user -> new Exchange(rpc.channel, Rpc.UPLOAD, CallOptions.DEFAULT, Rpc.header("x-user", user)))
                .toList();
        eventually(() ->
                rpc.pool().arrivals() == 13 && rpc.pool().inUse() + rpc.pool().waiting() == 0);
        for (int i = 0; i < streams.size(); i++) {
            int sent = i + 1;
            streams.get(i).send(Rpc.numbered(i));
            eventually(() -> rpc.pool().inUse() + rpc.pool().waiting() == sent);
        }

        open.countDown();

        eventually(() -> served.size() == 13);
        assertThat(served.indexOf("quiet")).isLessThan(12);
    }

    @Test
    void rowsShowEachCallersRefusalsWaitsAndWeight() {
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(2).fairShare(true));
        rpc.settings.caller("noisy", caller -> caller.weight(0.5)).caller("quiet", caller -> caller.weight(4));
        startWithPrincipals();
        calls("noisy", 5);
        call("quiet");

        List<Caller> rows = rows();

        assertThat(rows)
                .extracting(Caller::name, Caller::calls, Caller::rejected, Caller::weight)
                .containsExactlyInAnyOrder(tuple("noisy", 5L, 3L, 0.5), tuple("quiet", 1L, 0L, 4.0));
        assertThat(rows).allMatch(row -> row.cores() > 0 && row.waitMicros().max() > 0);
    }

    @Test
    void headerCannotStandInForAResolverThatGivesNoNameOrFails() {
        rpc.settings.cpu(cpu -> cpu.callerHeader("x-user"));
        rpc.wiring = grpc -> grpc.withCallerResolver((call, headers) -> switch (PRINCIPAL.get()) {
            case "nameless" -> null;
            case "broken" -> throw new IllegalStateException("expected");
            default -> "tenant of " + PRINCIPAL.get();
        });
        start();
        open.countDown();

        assertThat(Stream.of("ann", "nameless", "broken").map(user -> call(user).code()))
                .containsOnly(Status.Code.OK);

        assertThat(rows())
                .extracting(Caller::name, Caller::calls)
                .containsExactly(tuple("tenant of ann", 1L), tuple("other", 2L));
    }

    @ParameterizedTest
    @CsvSource({
        "false, true, rpc-resources.slots.fair-share to true",
        "true, true, cap it at",
        "true, false, rpc-resources.slots.enforce to true"
    })
    void adviceNamesACallerThatDominatesAnOverloadedPool(boolean fair, boolean enforce, String remedy) {
        rpc.settings.slots(
                slots -> slots.limit(1).queueCapacity(10).fairShare(fair).enforce(enforce));
        startWithPrincipals();
        calls("noisy", 108);
        calls("quiet", 2);

        assertThat(rows()).isNotEmpty();

        assertThat(adviceOn("caller noisy")).singleElement().satisfies(advice -> {
            assertThat(advice.finding()).contains("98% of the work that found no slot free");
            assertThat(advice.suggestion()).contains(remedy);
        });
    }

    @ParameterizedTest
    @CsvSource({"200, 108, 2", "1, 110, 0"})
    void noCallerIsBlamedWithoutOverloadOrWithNobodyElseToHarm(int limit, int noisy, int quiet) {
        rpc.settings.slots(slots -> slots.limit(limit).queueCapacity(10));
        startWithPrincipals();
        calls("noisy", noisy);
        calls("quiet", quiet);

        assertThat(rows()).isNotEmpty();

        assertThat(adviceOn("caller noisy")).isEmpty();
    }

    @Test
    void adviceSaysSoIfNoCallOfAnOverloadCarriedTheHeader() {
        rpc.settings.cpu(cpu -> cpu.callerHeader("x-tennant"));
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(0).fairShare(true));
        start();
        calls("noisy", 110);

        assertThat(rows()).extracting(Caller::name).containsExactly("other");

        assertThat(adviceOn("rpc-resources.slots.fair-share"))
                .singleElement()
                .matches(advice -> advice.finding().contains("no call had a caller's name"));
    }

    @Test
    void adviceSaysWhatFairSharesLack() {
        rpc.settings.slots(slots -> slots.fairShare(true));
        start();

        assertThat(adviceOn("rpc-resources.slots.fair-share"))
                .extracting(Advice::finding)
                .satisfiesExactly(
                        finding -> assertThat(finding).contains("no slot limit"),
                        finding -> assertThat(finding).contains("nothing names callers"));
    }

    @Test
    void adviceSaysThatRpcsHaveNoNamesWhenOnlyHttpRequestsDo() {
        rpc.settings.slots(slots -> slots.limit(4).fairShare(true));
        start();
        WiringNotes check = Engine.of(rpc.resources).wiring();
        check.noteServed(Rpc.UNARY.getFullMethodName());
        check.noteHttpAdmission();
        check.noteHttpCallerResolver();

        assertThat(adviceOn("rpc-resources.slots.fair-share"))
                .extracting(Advice::finding)
                .singleElement(STRING)
                .contains("callers of RPCs");
    }

    @Test
    void adviceSaysThatWeightsNeedFairShares() {
        rpc.settings.caller("acme", caller -> caller.weight(2));
        startWithPrincipals();

        assertThat(adviceOn("rpc-resources.callers"))
                .singleElement()
                .matches(advice -> advice.suggestion().contains("fair-share"));
    }

    @ParameterizedTest
    @CsvSource({
        "' ', 1, must be its name",
        "batch-*, 1, one whole name",
        "' acme', 1, matched twice",
        "beta, 0, from 0.01 to 1000",
        "beta, NaN, from 0.01 to 1000"
    })
    void badEntryIsAnErrorThatSaysWhy(String match, double weight, String why) {
        rpc.settings.caller("acme", caller -> {});

        assertThatIllegalArgumentException()
                .isThrownBy(() -> rpc.settings.caller(match, caller -> caller.weight(weight)))
                .withMessageContaining(why);
    }
}
