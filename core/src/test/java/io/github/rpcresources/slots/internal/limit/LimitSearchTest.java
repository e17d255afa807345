package io.github.rpcresources.slots.internal.limit;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/**
 * The states, on a server whose calls all end in step. The scenarios of whole floods are in
 * {@code AdaptiveLimitFloodTest} and {@code AdaptiveLimitHealthyTrafficTest}.
 */
class LimitSearchTest {
    private static final long MILLI = 1_000_000;

    /** A fixed number of clients, whose calls wait for a resource that serves {@code capacity} of them at once. */
    private static final class Server {
        final FakeClocks clocks = new FakeClocks();
        final List<Reason> reasons = new ArrayList<>();
        final LimitSearch search;
        int clients = 5;
        int capacity = 10;
        long serviceMillis = 10;

        private final MethodTimes method = new MethodTimes(() -> this.running);
        private int running;

        Server(boolean enforced) {
            search = new LimitSearch("test", clocks, enforced, () -> clients);
            run(ofSeconds(2));
        }

        void run(Duration time) {
            for (long left = time.toNanos(); left > 0; ) {
                running = Math.min(clients, limit());
                long runNanos = serviceMillis * MILLI * Math.max(running, capacity) / capacity;
                search.onTime(running, clocks.nanoTime());
                for (int i = 0; i < running; i++) {
                    clocks.pass(Duration.ofNanos(runNanos / running));
                    search.onSample(method, runNanos, 0, Long.MAX_VALUE, running, clocks.nanoTime());
                    noteReason();
                }
                left -= runNanos;
            }
        }

        private void noteReason() {
            if (reasons.isEmpty() || reasons.get(reasons.size() - 1) != search.reason()) {
                reasons.add(search.reason());
            }
        }

        int limit() {
            return search.inForce().limit();
        }
    }

    @Test
    void withNoBottleneckItRisesToTheDemandAndNeverMayRefuse() {
        var server = new Server(true);
        server.capacity = 1000;
        server.clients = 300;

        server.run(ofSeconds(1));

        assertThat(server.limit()).isGreaterThanOrEqualTo(300);
        assertThat(server.reasons).containsExactly(Reason.NO_BOTTLENECK);
    }

    @Test
    void aBottleneckIsTestedForThenLimitedAndLetGoOnceItEases() {
        var server = new Server(true);
        server.clients = 200;
        server.run(ofSeconds(3));
        assertThat(server.reasons).containsExactly(Reason.NO_BOTTLENECK, Reason.SUSPECTED, Reason.RESOURCE);

        server.clients = 5;
        server.run(ofSeconds(2));
        assertThat(server.search.reason()).isEqualTo(Reason.EASED);
    }

    @Test
    void aDownstreamThatIsMerelySlowIsTestedOnceAndThenTakenForNormal() {
        var server = new Server(true);
        server.capacity = 1000;
        server.clients = 60;
        server.run(ofSeconds(2));

        server.serviceMillis = 50;
        server.run(ofSeconds(10));

        assertThat(server.reasons).containsExactly(Reason.NO_BOTTLENECK, Reason.SUSPECTED, Reason.NO_FASTER);
        assertThat(server.limit()).isGreaterThanOrEqualTo(60);
    }

    @Test
    void aDryRunMakesNoTrial() {
        var server = new Server(false);
        server.clients = 200;

        server.run(ofSeconds(3));

        assertThat(server.reasons).doesNotContain(Reason.SUSPECTED);
    }

    @Property(seed = "19", tries = 30)
    void behindAnyBottleneckItSettlesWhereThatIsFullAndLittleQueuesThere(@ForAll long seed) {
        var random = new Random(seed);
        var server = new Server(true);
        server.capacity = 5 + random.nextInt(30);
        server.clients = server.capacity * (10 + random.nextInt(10));

        server.run(ofSeconds(4));

        assertThat(server.search.reason().isBottleneck()).isTrue();
        assertThat(server.limit()).isBetween(server.capacity, 2 * server.capacity + Evidence.SPARE_SLOTS);
    }
}
