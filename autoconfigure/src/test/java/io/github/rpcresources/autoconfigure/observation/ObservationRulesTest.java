package io.github.rpcresources.autoconfigure.observation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ObservationRulesTest {
    private final ObservationRules rules = new ObservationRules("client");

    /** Ten seconds in which one method streamed, and was batched on one side. */
    private List<Advice> advice(long calls, long messages, String batchedSide, Map<String, String> handlers) {
        var row = new BatchingSnapshot.Method("a.B/C", batchedSide, 0, 0, 0, Distribution.EMPTY, Map.of(), 0, 1, null);
        var series = new TenSeconds(Map.of(rules.calls(), calls, rules.messages(), messages));
        var batching = new BatchingSnapshot(
                "active", null, List.of(row), null, null, new BatchingSnapshot.Calls("off", null, 0, 0, null));
        return rules.advise(series, batching, handlers);
    }

    @Test
    void aCustomHandlerIsNamedOnlyOnAChattyStream() {
        Map<String, String> handlers = Map.of("a.B/C", "app.Audit");

        assertThat(advice(1, 9_999, "server", handlers)).isEmpty();
        assertThat(advice(501, 10_000, "server", handlers)).isEmpty();
        assertThat(advice(500, 10_000, "server", handlers))
                .singleElement()
                .asString()
                .contains("Its client streams 1000 messages a second", "app.Audit");
    }

    @Test
    void tracingIsNamedOnlyWhereItsSideIsBatched() {
        assertThat(advice(1, 10_000, "server", Map.of())).isEmpty();
        assertThat(advice(1, 10_000, "client", Map.of()))
                .singleElement()
                .asString()
                .contains("span event");
    }

    private record TenSeconds(Map<Total, Long> growth) implements Series {
        @Override
        public Series lastMinute() {
            return this;
        }

        @Override
        public Series sinceChangeOf(Function<Settings, ?> part) {
            return this;
        }

        @Override
        public List<Series> seconds(Total total) {
            return List.of(this);
        }

        @Override
        public Map<String, Long> bySubject(Total total) {
            return Map.of("a.B/C", growth.getOrDefault(total, 0L));
        }

        @Override
        public long nanos(Total total) {
            return TimeUnit.SECONDS.toNanos(10);
        }
    }
}
