package io.github.rpcresources.load.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.spi.LoadReport;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Orca;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link LoadReport}. */
class LoadMeterTest {
    private static final Duration TICK = Duration.ofMillis(50);
    private static final Failure FAULT = new Failure("UNAVAILABLE", Failure.Blame.SERVER);
    private static final Failure MISTAKE = new Failure("UNAUTHENTICATED", Failure.Blame.CLIENT);

    /** A server on two cores, and what it does in each tick. */
    private static final class Replica {
        final FakeClocks clocks = new FakeClocks();
        double shareOfSlots;
        final LoadMeter meter = new LoadMeter(true, clocks, () -> shareOfSlots);
        Duration cpu = Duration.ZERO;
        int calls;
        long callMillis = 20;
        Failure ending;
        int refusals;

        Replica(Consumer<Replica> setUp) {
            clocks.setAvailableCores(2);
            setUp.accept(this);
            run(6);
        }

        void run(int seconds) {
            for (int tick = 0; tick < seconds * 20; tick++) {
                for (int i = 0; i < calls; i++) {
                    meter.countEnd(callMillis * 1_000_000, ending);
                }
                for (int i = 0; i < refusals; i++) {
                    meter.countRefusal();
                }
                clocks.work(cpu);
                clocks.pass(TICK.minus(cpu));
                meter.tick();
            }
        }

        Orca report() {
            return Orca.parse(meter.report().bytes());
        }
    }

    @Test
    void thereIsNoReportUnlessAskedFor() {
        var meter = new LoadMeter(false, new FakeClocks(), () -> 0);
        meter.tick();

        assertThat(meter.report()).isNull();
    }

    @Test
    void theUtilisationIsThatOfTheCpuWhereThatIsTheBottleneck() {
        Orca report = new Replica(replica -> {
                    replica.cpu = Duration.ofMillis(40);
                    replica.calls = 10;
                    replica.callMillis = 4;
                })
                .report();

        assertThat(report.utilization()).isCloseTo(0.4, within(0.01)).isEqualTo(report.cpu());
        assertThat(report.rate()).isCloseTo(200, within(1.0));
    }

    @Test
    void underAFixedLimitTheWeightIsTheCapacityWhateverTheLoad() {
        for (int calls : List.of(5, 10, 20)) {
            var replica = new Replica(each -> {
                each.calls = calls;
                each.shareOfSlots = calls / 20.0;
            });

            assertThat(replica.report().weight()).isCloseTo(400, within(5.0));
        }
    }

    @Test
    void callsThatPileUpShowAsLoadThoughNoLimitIsSet() {
        var replica = new Replica(each -> {
            each.calls = 10;
            each.callMillis = 500;
        });

        assertThat(replica.report().utilization()).isBetween(0.6, 0.8);
    }

    @Test
    void aFewLongPollsAreLittleLoad() {
        var replica = new Replica(each -> {
            each.calls = 1;
            each.callMillis = 60_000;
        });

        assertThat(replica.report().utilization()).isLessThan(0.5);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 500})
    void aReplicaThatSlowsLosesWeightWithinSecondsThoughNothingShowsWhy(int calls) {
        var replica = new Replica(each -> each.calls = calls);
        double before = replica.report().weight();

        replica.callMillis = 80;
        replica.run(2);
        assertThat(replica.report().weight()).isLessThan(before * 0.62);

        replica.callMillis = 20;
        replica.run(2);
        assertThat(replica.report().weight()).isGreaterThan(before * 0.85);
    }

    @Test
    void aReplicaThatFailsQuicklyHasNextToNoWeight() {
        for (Failure failure : List.of(FAULT, MISTAKE, new Failure("429", Failure.Blame.CLIENT))) {
            var replica = new Replica(each -> {
                each.calls = 50;
                each.callMillis = 0;
                each.ending = failure;
            });

            assertThat(replica.report().weight()).isBetween(0.5, 10.0);
            assertThat(replica.report().errors()).isCloseTo(failure.equals(MISTAKE) ? 0 : 1000, within(5.0));
        }
    }

    @Test
    void aNewReplicaIsHeardAndHasNextToNoWeight() {
        var meter = new LoadMeter(true, new FakeClocks(), () -> 0);

        assertThat(Orca.parse(meter.report().bytes()).weight()).isOne();
    }

    @Test
    void anIdleReplicaWeighsLessThanWhenBusyButEnoughToBeCalledAgain() {
        var replica = new Replica(each -> {
            each.calls = 1;
            each.callMillis = 1000;
        });
        double busy = replica.report().weight();

        replica.calls = 0;
        replica.run(3600);

        assertThat(replica.report().weight()).isBetween(1.0, busy / 4);
    }

    @Property(tries = 50, seed = "28")
    void refusalsNeverAddWeightAndEveryReportIsUsable(
            @ForAll @IntRange(max = 30) int calls,
            @ForAll @IntRange(max = 3000) int callMillis,
            @ForAll @IntRange(min = 1, max = 100) int refusals,
            @ForAll @IntRange(max = 50) int slots) {
        Consumer<Replica> load = replica -> {
            replica.calls = calls;
            replica.callMillis = callMillis;
            replica.shareOfSlots = slots / 50.0;
        };
        var calm = new Replica(load);
        var shedding = new Replica(load.andThen(replica -> replica.refusals = refusals));

        assertThat(shedding.report().weight()).isBetween(0.3, calm.report().weight());
        assertThat(LoadReport.isOurs(shedding.meter.report().bytes())).isTrue();
        assertThat(LoadReport.isOurs(shedding.meter.report().text())).isTrue();
    }

    @Test
    void theTextIsEnvoysWhateverTheLocale() {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
        try {
            assertThat(new LoadReport(0.7, 2, 1000, 0.25).text())
                    .isEqualTo(
                            "TEXT application_utilization=0.7000,eps=2.0000,rps_fractional=1000.0000,cpu_utilization=0.2500");
        } finally {
            Locale.setDefault(before);
        }
        assertThat(LoadReport.isOurs("TEXT application_utilization=0.7,rps_fractional=1000"))
                .isFalse();
    }
}
