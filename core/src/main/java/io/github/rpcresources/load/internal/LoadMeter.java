package io.github.rpcresources.load.internal;

import static io.github.rpcresources.spi.settings.ValueType.SWITCH;

import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.spi.LoadReport;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the server's {@link LoadReport} current. Any thread may count and read, with no lock.
 *
 * <p>A balancer weighs a server by {@code rate / (utilisation + errors / rate)}. So the rate has only calls that ended well, and
 * refusals are errors: a server that turns calls away or fails them quickly never seems to have room. The utilisation is the
 * largest of three:
 *
 * <ul>
 *   <li>The process's share of its cores. That has the JIT compiler's work in it, so a cold server seems busy.
 *   <li>The share of a fixed limit's slots that are in use.
 *   <li>An estimate for any other bottleneck, such as threads or a connection pool, whose size is not known. Calls pile up at it, so
 *       with {@code n} calls under way this is {@code (n / 256) ^ 0.4}. A balancer that makes that equal keeps them from piling up.
 * </ul>
 *
 * <p>A balancer acts on a report a second or two late. With a higher power it would send traffic from one busy server to the next and
 * back, and with a lower one it would be slow to follow. Being a power, the estimate steers alike at 5 calls and at 500.
 *
 * <p>A client hears from a server only by calling it, and some give no calls at all to one whose weight is tiny. So an idle server
 * reports as if it served one call a second, and the rate is never so low that errors bring the weight far below 1.
 */
public final class LoadMeter {
    public static final Section SECTION = Section.of("load-reports");

    public static final Key<Boolean> ENABLED = SECTION.key("enabled", SWITCH)
            .byDefault("false")
            .means("Every reply carries [the server's load](fleet.md#load-reports), for the client's balancer");

    /** The time constant of each average. */
    private static final double MEMORY_NANOS = 0.7e9;

    /** A report that stays the same for a while is sent as an index into HTTP/2's table of headers. */
    private static final long REPORT_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** A longer call is a stream or a long poll, whose length says nothing about load. */
    private static final long LONGEST_CALL_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final double MANY_CALLS = 256;
    private static final double POWER = 0.4;

    /** The app has refused these calls itself, for want of room. */
    private static final Set<String> SHED_BY_APP = Set.of("RESOURCE_EXHAUSTED", "429");

    private static final double NEGLIGIBLE = 0.001;

    private final boolean enabled;
    private final Clocks clocks;
    private final DoubleSupplier shareOfSlots;
    private final LongAdder served = new LongAdder();
    private final LongAdder errors = new LongAdder();
    private final LongAdder callNanos = new LongAdder();
    private volatile @Nullable LoadReport report;

    // For the sampler.
    private final Average servedPerNano = new Average();
    private final Average errorsPerNano = new Average();
    private final Average callsUnderWay = new Average();
    private final Average cores = new Average();
    private final Average slotsInUse = new Average();
    private double secondsPerCall = LONGEST_CALL_NANOS / 1e9;
    private long cpuNanos;
    private long tickedAtNanos;
    private long reportedAtNanos;

    private static final class Average {
        double value;

        void move(double towards, double weight) {
            value += (towards - value) * weight;
        }
    }

    /** {@code shareOfSlots} gives 0 unless a fixed limit is enforced. */
    public LoadMeter(boolean enabled, Clocks clocks, DoubleSupplier shareOfSlots) {
        this.enabled = enabled;
        this.clocks = clocks;
        this.shareOfSlots = shareOfSlots;
        this.cpuNanos = clocks.processCpuNanos();
        this.tickedAtNanos = clocks.nanoTime();
        this.reportedAtNanos = tickedAtNanos;
        this.report = enabled ? new LoadReport(1, 0, 1, 1) : null;
    }

    public boolean isEnabled() {
        return enabled;
    }

    /** Returns null unless reports are on. */
    public @Nullable LoadReport report() {
        return report;
    }

    /** Counts a call that was not refused. One that failed through its client's fault is neither served nor an error. */
    public void countEnd(long lastedNanos, @Nullable Failure failure) {
        callNanos.add(Math.min(lastedNanos, LONGEST_CALL_NANOS));
        if (failure == null) {
            served.increment();
        } else if (failure.blame() != Failure.Blame.CLIENT || SHED_BY_APP.contains(failure.status())) {
            errors.increment();
        }
    }

    /** Counts a call for which the server had no room. */
    public void countRefusal() {
        errors.increment();
    }

    /** For the sampler. */
    public void tick() {
        long now = clocks.nanoTime();
        if (!enabled || now == tickedAtNanos) {
            return;
        }
        double gapNanos = (double) (now - tickedAtNanos);
        double weight = -Math.expm1(-gapNanos / MEMORY_NANOS);
        long cpuNow = clocks.processCpuNanos();
        servedPerNano.move((double) served.sumThenReset() / gapNanos, weight);
        errorsPerNano.move((double) errors.sumThenReset() / gapNanos, weight);
        callsUnderWay.move((double) callNanos.sumThenReset() / gapNanos, weight);
        cores.move((double) Math.max(0, cpuNow - cpuNanos) / gapNanos, weight);
        slotsInUse.move(shareOfSlots.getAsDouble(), weight);
        cpuNanos = cpuNow;
        tickedAtNanos = now;
        if (now - reportedAtNanos >= REPORT_EVERY_NANOS) {
            reportedAtNanos = now;
            report = newReport();
        }
    }

    private LoadReport newReport() {
        double serving = servedPerNano.value * 1e9;
        double failing = errorsPerNano.value * 1e9;
        if (serving > NEGLIGIBLE) {
            secondsPerCall = Math.min(callsUnderWay.value / serving, LONGEST_CALL_NANOS / 1e9);
        }
        double cpu = cores.value / clocks.availableCores();
        double elsewhere = Math.pow(Math.max(callsUnderWay.value, secondsPerCall) / MANY_CALLS, POWER);
        return new LoadReport(
                Math.max(Math.max(cpu, slotsInUse.value), Math.max(elsewhere, NEGLIGIBLE)),
                failing < NEGLIGIBLE ? 0 : failing,
                Math.max(serving, Math.max(1, Math.sqrt(failing))),
                cpu);
    }
}
