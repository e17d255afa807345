package io.github.rpcresources.stacks;

import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.stacks.ObservedService.Method;
import io.grpc.Channel;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.binder.grpc.GrpcClientObservationContext;
import io.micrometer.core.instrument.binder.grpc.GrpcServerObservationContext;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Runs one app with fast observations and one without, does the same to both, and expects the same of both.
 *
 * <p>It also covers {@code FastServerInterceptor}, {@code FastClientInterceptor}, {@code MessageObservers},
 * {@code MessageObserver}, {@code MessageCounter}, {@code WatchedRegistry} and {@code HandledStreams}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
public abstract class ObservationsContract {
    private final Class<?> beans;
    private ObservedApp fast;
    private ObservedApp stock;

    /** @param beans the app, which serves an {@link ObservedService} */
    protected ObservationsContract(Class<?> beans) {
        this.beans = beans;
    }

    protected abstract Channel channel(ConfigurableApplicationContext app);

    /**
     * The server interceptor of Micrometer 1.12.0 records no error, and starts a call outside its observation's scope. A server's
     * streams then keep the stock path, and only a client's are fast.
     */
    protected boolean hasMicrometer112() {
        return false;
    }

    @BeforeAll
    void start() {
        fast = new ObservedApp(beans, this::channel, true);
        stock = new ObservedApp(beans, this::channel, false);
    }

    @AfterAll
    void stop() {
        fast.close();
        stock.close();
    }

    @Test
    void bothSidesCountBothDirectionsAsStockDoes() {
        sameInBoth(app -> app.talk(Method.PLAIN, 500, identity()));

        assertThat(sameScrape(Method.PLAIN))
                .filteredOn(line -> line.matches("grpc_(server|client)_(sent|received)_total.*"))
                .hasSize(4)
                .allMatch(line -> line.contains("region=\"north\"") && line.endsWith(" 500.0"));
    }

    @Test
    void aTagOrNameThatChangesInMidCallMovesTheCount() {
        sameInBoth(app -> app.talk(Method.RETAGGED, 60, text -> {
            Observation.Context context = app.current().getContext();
            switch (text) {
                case "10" -> app.current().lowCardinalityKeyValue("rpc.type", "changed");
                case "20" -> context.setName("renamed");
                case "30" -> context.setName("widened");
                case "35" -> app.current().lowCardinalityKeyValue("tenant", "acme");
                case "45" -> context.removeLowCardinalityKeyValue("tenant");
                case "50" -> context.setName("grpc.server");
                default -> {}
            }
            return text;
        }));

        sameScrape(Method.RETAGGED);
        List<String> widened = sameInBoth(app -> app.meters().get("widened.sent").counters().stream()
                .map(counter -> counter.getId().getTag("tenant") + " " + counter.count())
                .sorted()
                .toList());
        assertThat(widened).containsExactly("acme 10.0", "null 10.0");
        assertThat(fast.meters()
                        .get("renamed.sent")
                        .tag("rpc.type", "changed")
                        .counter()
                        .count())
                .isEqualTo(10);
    }

    @Test
    void aCounterThatIsRemovedInMidCallComesBack() {
        sameInBoth(app -> app.talk(
                Method.REMOVED,
                30,
                at(
                        "10",
                        () -> app.meters()
                                .get("grpc.server.sent")
                                .tag("rpc.method", "REMOVED")
                                .meters()
                                .forEach(app.meters()::remove))));

        assertThat(sameScrape(Method.REMOVED))
                .anyMatch(line -> line.startsWith("grpc_server_sent_total") && line.endsWith(" 20.0"));
    }

    @Test
    void aFilterThatIsAddedInMidCallApplies() {
        MeterFilter moveSouth = new MeterFilter() {
            @Override
            public Meter.Id map(Meter.Id id) {
                return isSentBy(Method.FILTERED, id) ? id.withTag(Tag.of("region", "south")) : id;
            }
        };

        sameInBoth(app -> app.talk(
                Method.FILTERED, 30, at("10", () -> app.meters().config().meterFilter(moveSouth))));

        assertThat(sameScrape(Method.FILTERED)).anyMatch(line -> line.contains("south") && line.endsWith(" 20.0"));
    }

    @Test
    void aCounterIsLookedUpOncePerStreamAndStaysDenied() {
        assertThat(lookUpsOfDeniedCounters(stock)).isEqualTo(400);
        assertThat(lookUpsOfDeniedCounters(fast)).isEqualTo(hasMicrometer112() ? 202 : 4);
        assertThat(sameScrape(Method.DENIED)).isNotEmpty().noneMatch(line -> line.contains("_sent_total{"));
    }

    /** A registry asks its filters at every look-up of a meter that they deny. */
    private static int lookUpsOfDeniedCounters(ObservedApp app) {
        AtomicInteger lookUps = new AtomicInteger();
        app.meters()
                .config()
                .meterFilter(MeterFilter.deny(id -> "DENIED".equals(id.getTag("rpc.method"))
                        && id.getName().matches(".*\\.(sent|received)")
                        && lookUps.incrementAndGet() > 0));
        app.talk(Method.DENIED, 100, identity());
        return lookUps.get();
    }

    @Test
    void theCallsObservationIsCurrentInItsHandlerAndIsTheParentOfOthers() {
        List<String> seen = sameInBoth(app -> app.talk(Method.SCOPED, 20, text -> {
            Observation call = app.current();
            Observation child = Observation.createNotStarted("child", app.observations());
            child.observe(() -> call.scoped(() -> {}));
            return call.getContext().getName() + " "
                    + call.equals(child.getContext().getParentObservation()) + " " + call.equals(app.current());
        }));

        assertThat(seen).hasSize(21).containsOnly("grpc.server true true", "OK");
        assertThat(fast.observations().getCurrentObservation()).isNull();
    }

    @Test
    void aHandlerThatThrowsIsTheObservationsError() {
        sameInBoth(app -> app.talk(Method.FAILING, 5, at("4", () -> {
                    throw new IllegalStateException("broken");
                }))
                .contains("UNKNOWN"));

        String error = sameInBoth(app -> app.meters()
                .get("grpc.server")
                .tag("rpc.method", "FAILING")
                .timer()
                .getId()
                .getTag("error"));
        assertThat(error).isEqualTo(hasMicrometer112() ? "none" : "IllegalStateException");
    }

    @Test
    void aMethodThatAPredicateRefusesIsNotCountedEvenInsideAnotherObservation() {
        List<String> replies = sameInBoth(app -> {
            app.observations()
                    .observationConfig()
                    .observationPredicate((name, context) -> !isOf(Method.UNOBSERVED, context));
            return Observation.createNotStarted("outer", app.observations())
                    .observe(() -> app.talk(Method.UNOBSERVED, 5, identity()));
        });

        assertThat(replies).hasSize(6);
        assertThat(fast.scrape(Method.UNOBSERVED)).noneMatch(line -> line.contains("rpc_type"));
        assertThat(fast.meters().find("outer.sent").meters()).isEmpty();
    }

    @Test
    void theAppsOwnHandlerHearsEverythingAndIsNamedOnceItsStreamIsChatty(CapturedOutput output) {
        Map<String, Integer> heard = sameInBoth(app -> {
            Listening handler = new Listening();
            app.observations().observationConfig().observationHandler(handler);
            app.talk(Method.HANDLED, 10, identity());
            return Map.copyOf(handler.events);
        });

        assertThat(heard).containsEntry("grpc.server sent", 10).containsEntry("grpc.client received", 10);
        sameScrape(Method.HANDLED);
        assertThat(output)
                .contains("does not apply to the " + (hasMicrometer112() ? "client" : "server") + " streams that "
                        + Listening.class.getName());
        assertThat(fast.adviceOn(Method.HANDLED)).isEmpty();

        await().atMost(Duration.ofMinutes(1)).until(() -> {
            fast.talk(Method.HANDLED, 5_000, identity());
            return fast.adviceOn(Method.HANDLED).stream()
                            .filter(advice -> advice.finding().contains(Listening.class.getName()))
                            .count()
                    == (hasMicrometer112() ? 1 : 2);
        });
    }

    private <T> T sameInBoth(Function<ObservedApp, T> action) {
        T result = action.apply(fast);
        assertThat(result).isEqualTo(action.apply(stock));
        return result;
    }

    /** Waits, since a stack's tracers may record a call after its listeners have heard of its end. */
    private List<String> sameScrape(Method method) {
        await().untilAsserted(() -> assertThat(fast.scrape(method)).containsExactlyElementsOf(stock.scrape(method)));
        return fast.scrape(method);
    }

    private static UnaryOperator<String> at(String message, Runnable action) {
        return text -> {
            if (text.equals(message)) {
                action.run();
            }
            return text;
        };
    }

    private static boolean isSentBy(Method method, Meter.Id id) {
        return id.getName().equals("grpc.server.sent") && method.name().equals(id.getTag("rpc.method"));
    }

    private static boolean isOf(Method method, Observation.Context context) {
        return (context instanceof GrpcServerObservationContext server
                        && method.name().equals(server.getMethodName()))
                || (context instanceof GrpcClientObservationContext client
                        && method.name().equals(client.getMethodName()));
    }

    private static final class Listening implements ObservationHandler<Observation.Context> {
        private final Map<String, Integer> events = new ConcurrentHashMap<>();

        @Override
        public boolean supportsContext(Observation.Context context) {
            return isOf(Method.HANDLED, context);
        }

        @Override
        public void onEvent(Observation.Event event, Observation.Context context) {
            events.merge(context.getName() + " " + event.getName(), 1, Integer::sum);
        }

        @Override
        public void onScopeOpened(Observation.Context context) {
            if (context instanceof GrpcClientObservationContext) { // A server's onReady comes any number of times.
                events.merge("client scope", 1, Integer::sum);
            }
        }
    }
}
