package io.github.rpcresources.profile.internal;

import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.OwnerLog;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.ControlException.Kind;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Profile;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one profile at a time, on the thread that asks. It loads nothing of the Flight Recorder until then. */
public final class Profiler {
    private static final Duration LONGEST = Duration.ofSeconds(60);
    private static final long POLL_MILLIS = 50;
    private static final long MAX_LOG_BYTES = 64L << 20;
    private static final int HEAP_PARTS = 32;
    private static final String SHUTTING_DOWN = "The server is shutting down";

    private final DefaultCalls calls;
    private final Ledger ledger;
    private final Supplier<Set<String>> owners;
    private final BooleanSupplier closed;
    private final AtomicBoolean running = new AtomicBoolean();

    public Profiler(DefaultCalls calls, Supplier<Set<String>> owners, BooleanSupplier closed) {
        this.calls = calls;
        this.ledger = calls.ledger();
        this.owners = owners;
        this.closed = closed;
    }

    /** See {@link io.github.rpcresources.spi.Control#profile}. */
    public Profile take(Profile.Mode mode, Duration duration, @Nullable String owner, BooleanSupplier shuttingDown)
            throws ControlException {
        long maxLogBytes = Math.min(MAX_LOG_BYTES, Runtime.getRuntime().maxMemory() / HEAP_PARTS);
        return take(mode, duration, owner, () -> closed.getAsBoolean() || shuttingDown.getAsBoolean(), maxLogBytes);
    }

    Profile take(Profile.Mode mode, Duration duration, @Nullable String owner, BooleanSupplier over, long maxLogBytes)
            throws ControlException {
        check(mode, duration, owner);
        if (over.getAsBoolean()) {
            throw new ControlException(Kind.UNAVAILABLE, SHUTTING_DOWN);
        }
        if (!running.compareAndSet(false, true)) {
            throw new ControlException(Kind.BUSY, "Another profile is being taken. Try again when it has ended");
        }
        try {
            return mode == Profile.Mode.WALL
                    ? new WallSampler(calls, owner).take(duration, over)
                    : takeOfCpu(duration, owner, over, maxLogBytes);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ControlException("The profile was given up", e);
        } finally {
            running.set(false);
        }
    }

    private Profile takeOfCpu(Duration duration, @Nullable String owner, BooleanSupplier over, long maxLogBytes)
            throws ControlException, InterruptedException {
        try (StackRecording recording = StackRecording.start(duration)) {
            var log = new OwnerLog(System::nanoTime, maxLogBytes, owner);
            sample(recording, log, duration, over);
            var tally = new StackTally();
            Duration lasted = recording.read(sample -> tally.add(sample, log, owner));
            return Profile.of(Profile.Mode.CPU, lasted, tally.stacks());
        } catch (IOException | IllegalStateException | SecurityException e) {
            throw new ControlException(over.getAsBoolean() ? SHUTTING_DOWN : "The Flight Recorder cannot record", e);
        }
    }

    private void check(Profile.Mode mode, Duration duration, @Nullable String owner) throws ControlException {
        if (duration.isNegative() || duration.isZero() || duration.compareTo(LONGEST) > 0) {
            throw new ControlException(
                    Kind.BAD_REQUEST,
                    "A profile lasts more than 0 and at most " + LONGEST.toSeconds() + " seconds, not "
                            + duration.toSeconds());
        }
        if (!ledger.isEnabled()) {
            throw new ControlException(
                    Kind.UNAVAILABLE, "Samples have no owners, since rpc-resources.cpu.enabled is false");
        }
        if (owner != null && !owners.get().contains(owner)) {
            throw new ControlException(
                    Kind.BAD_REQUEST,
                    "No method, route, job, task group, scope or thread pool is named '" + Names.clean(owner)
                            + "'. Give a name as the rpcresources endpoint shows it, such as shop.v1.Cart/Get or GET /carts/{id}");
        }
        if (mode == Profile.Mode.WALL
                && owner != null
                && calls.operations().noneMatch(row -> row.name().equals(owner))) {
            throw new ControlException(
                    Kind.BAD_REQUEST,
                    "A wall profile is of calls, and '" + owner + "' is not a method, a route or a job");
        }
        if (mode == Profile.Mode.CPU && ModuleLayer.boot().findModule("jdk.jfr").isEmpty()) {
            throw new ControlException(
                    Kind.UNAVAILABLE,
                    "Profiles need the Flight Recorder, and this Java runtime lacks the module jdk.jfr");
        }
    }

    private void sample(StackRecording recording, OwnerLog log, Duration duration, BooleanSupplier over)
            throws IOException, InterruptedException {
        ledger.stacks().openLog(log);
        try {
            long startNanos = recording.markTime();
            long lastedNanos = 0;
            while (lastedNanos < duration.toNanos() && !log.isFull() && recording.isRunning() && !over.getAsBoolean()) {
                Thread.sleep(Math.min(
                        POLL_MILLIS, 1 + duration.minusNanos(lastedNanos).toMillis()));
                lastedNanos = recording.markTime() - startNanos;
                recording.check();
            }
        } finally {
            ledger.stacks().closeLog(log);
        }
    }
}
