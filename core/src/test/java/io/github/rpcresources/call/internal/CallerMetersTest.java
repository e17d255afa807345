package io.github.rpcresources.call.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.testing.RecordingExporter;
import io.github.rpcresources.time.OperationKind;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CallerMetersTest {
    private final TestCalls calls = new TestCalls(true);
    private final CallerMeters meters = new CallerMeters(2, true);
    private final RecordingExporter exporter = new RecordingExporter();
    private final OperationStats get = method("Get");

    CallerMetersTest() {
        meters.declareMeters(new Meters(exporter));
    }

    private OperationStats method(String name) {
        return new OperationStats("shop.Cart/" + name, "unary", OperationKind.METHOD, calls.ledger, calls.windows);
    }

    private void call(String caller, OperationStats operation, long seconds) {
        meters.offerRow(caller);
        meters.add(caller, operation, 1, TimeUnit.SECONDS.toNanos(seconds));
        meters.declareNew();
    }

    private double sumOf(String name) {
        return exporter.ids().keySet().stream()
                .filter(key -> key.startsWith(name + "{"))
                .mapToDouble(exporter::value)
                .sum();
    }

    @Test
    void withNoEntriesAndNoRoomThereAreNoMeters() {
        var none = new CallerMeters(0, true);
        none.offerRow("acme");
        none.add("acme", get, 1, 5);
        none.declareMeters(new Meters(exporter));

        assertThat(exporter.ids()).isEmpty();
    }

    @Test
    void theFirstCallersAndTheConfiguredOnesHaveRowsFromTheirFirstCall() {
        List.of("other", "a", "b", "c", "a").forEach(caller -> call(caller, get, 1));
        meters.addRow("gold");
        call("gold", calls.calls.routes().get("GET", "/carts/{id}").stats(), 3);
        meters.countRefusal("gold", RefusalReason.CPU_LIMIT);
        meters.countRefusal("c", RefusalReason.OVERLOAD);

        assertThat(exporter.value("caller.cpu{caller=a}")).isEqualTo(2);
        assertThat(exporter.value("caller.calls{caller=other}")).isEqualTo(2);
        assertThat(exporter.value("caller.method.cpu{caller=b, rpc.method=Get, rpc.service=shop.Cart}"))
                .isEqualTo(1);
        assertThat(exporter.value("caller.route.cpu{caller=gold, http.request.method=GET, http.route=/carts/{id}}"))
                .isEqualTo(3);
        assertThat(exporter.value("caller.rejected{caller=gold, reason=cpu-limit}"))
                .isEqualTo(1);
        assertThat(exporter.value("caller.rejected{caller=other, reason=no-slot}"))
                .isEqualTo(1);
    }

    @Property(tries = 5, seed = "28")
    void theMetersAreBoundedAndAddUpToTheWhole(@ForAll Random random) {
        var test = new CallerMetersTest();
        IntStream.range(0, 50).forEach(caller -> test.meters.addRow("caller" + caller));
        List<OperationStats> methods =
                IntStream.range(0, 100).mapToObj(i -> test.method("M" + i)).toList();

        for (int i = 0; i < 10_000; i++) {
            test.call("caller" + random.nextInt(80), methods.get(random.nextInt(100)), 1);
        }

        assertThat(List.of("caller.cpu", "caller.calls", "caller.method.cpu"))
                .allMatch(name -> test.sumOf(name) == 10_000);
        assertThat(test.exporter.ids()).hasSizeLessThanOrEqualTo(CallerMeters.MAX_PARTS + 53 * 6);
    }
}
