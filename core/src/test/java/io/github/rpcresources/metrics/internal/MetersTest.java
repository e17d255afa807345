package io.github.rpcresources.metrics.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.Exporter;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.RecordingExporter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Also covers {@link ConditionalMeters}. */
class MetersTest {

    private final RecordingExporter exporter = new RecordingExporter();
    private final Meters meters = new Meters(exporter);

    @Test
    void namesGetThePrefixAndValuesTheirBaseUnit() {
        meters.tagged("owner", "a").seconds("time", "Some time", () -> 1_500_000_000L);
        meters.bytes("size", "Some bytes", () -> 7);

        assertThat(exporter.ids().values())
                .containsExactlyInAnyOrder(
                        new Exporter.Id("rpc.resources.time", Map.of("owner", "a"), "seconds", "Some time"),
                        new Exporter.Id("rpc.resources.size", Map.of(), "bytes", "Some bytes"));
        assertThat(exporter.value("time{owner=a}")).isEqualTo(1.5);
        assertThat(exporter.value("size{}")).isEqualTo(7);
    }

    @Test
    void methodsAndRoutesAreSplitIntoTwoTags() {
        List.of(
                        meters.ofMethod("shop.Cart/Get"),
                        meters.ofMethod("other"),
                        meters.ofRoute("GET /a b"),
                        meters.ofRoute("unmatched"))
                .forEach(row -> row.count("calls", "Calls", () -> 0));

        assertThat(exporter.ids())
                .containsOnlyKeys(
                        "calls{rpc.method=Get, rpc.service=shop.Cart}",
                        "calls{rpc.method=other, rpc.service=other}",
                        "calls{http.request.method=GET, http.route=/a b}",
                        "calls{http.request.method=unmatched, http.route=unmatched}");
    }

    @Test
    void gaugesMergeToTheirSumAndSharesToTheHighest() {
        meters.gauge("used", "A gauge", () -> 0);
        meters.share("busy", "A share", () -> 0);

        assertThat(exporter.mergeOf("used{}").applyAsDouble(0.5, 0.75)).isEqualTo(1.25);
        assertThat(exporter.mergeOf("busy{}").applyAsDouble(0.5, 0.75)).isEqualTo(0.75);
    }

    @Test
    void anOptionalGaugeComesAndGoesWithItsSetting() {
        var limit = new AtomicReference<Integer>();
        meters.tagged("pool", "db").optionalGauge("limit", null, "A limit", limit::get);
        assertThat(exporter.ids()).isEmpty();

        limit.set(4);
        meters.settingsChanged();
        meters.settingsChanged();
        assertThat(exporter.value("limit{pool=db}")).isEqualTo(4);

        limit.set(null);
        assertThat(exporter.value("limit{pool=db}")).isNaN();
        meters.settingsChanged();
        assertThat(exporter.ids()).isEmpty();
    }

    @Test
    void aMeterThatWasPutOffStaysOnceItHasCome() {
        var applies = new AtomicBoolean();
        meters.once(applies::get, () -> meters.count("late", "A count", () -> 1));
        assertThat(exporter.ids()).isEmpty();

        for (boolean now : List.of(true, false, true)) {
            applies.set(now);
            meters.settingsChanged();
            assertThat(exporter.ids()).containsOnlyKeys("late{}");
        }
    }

    @Test
    void anExporterThatRefusesOneMeterFailsNoChangeAndGetsTheOthers() {
        var applies = new AtomicBoolean();
        meters.once(applies::get, () -> {
            throw new IllegalArgumentException("planted");
        });
        meters.once(applies::get, () -> meters.count("next", "A count", () -> 1));
        applies.set(true);

        try (var warnings = new CapturedWarnings("io.github.rpcresources")) {
            meters.settingsChanged();
            meters.settingsChanged();

            assertThat(warnings.messages()).singleElement().asString().contains("could not be registered");
        }
        assertThat(exporter.ids()).containsOnlyKeys("next{}");
    }
}
