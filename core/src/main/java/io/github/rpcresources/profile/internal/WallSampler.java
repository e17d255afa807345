package io.github.rpcresources.profile.internal;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.LockHolders;
import io.github.rpcresources.compat.internal.ThreadStack;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Profile;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Sighting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Samples the stacks of open calls for one wall profile, on the thread that asked. On Java 17 each stack pauses every thread for a
 * moment, so it rests for many times as long as a round took.
 */
final class WallSampler {
    private static final int CALLS_PER_ROUND = 4;
    private static final int REST_FACTOR = 30;
    private static final long MIN_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final DefaultCalls calls;
    private final @Nullable String wanted;
    private final StackTally tally = new StackTally();

    WallSampler(DefaultCalls calls, @Nullable String wanted) {
        this.calls = calls;
        this.wanted = wanted;
    }

    Profile take(Duration duration, BooleanSupplier over) throws InterruptedException {
        long start = System.nanoTime();
        long endNanos = start + duration.toNanos();
        for (long now = start; endNanos - now > 0 && !over.getAsBoolean(); now = System.nanoTime()) {
            calls.open().pick(CALLS_PER_ROUND, CALLS_PER_ROUND, name -> wanted == null || wanted.equals(name)).stream()
                    .flatMap(List::stream)
                    .forEach(pick -> sample(pick.call()));
            long restNanos =
                    Math.max(MIN_REST_NANOS, Math.min((System.nanoTime() - now) * REST_FACTOR, MAX_REST_NANOS));
            // The rest varies, or work that has the same period would be seen always or never.
            long variedNanos = ThreadLocalRandom.current().nextLong(restNanos / 2, restNanos * 3 / 2);
            TimeUnit.NANOSECONDS.sleep(Math.min(variedNanos, endNanos - now));
        }
        return Profile.of(Profile.Mode.WALL, Duration.ofNanos(System.nanoTime() - start), tally.stacks());
    }

    /** Of a call's threads, it takes the first that does more than wait for some future, and otherwise the first. */
    private void sample(ActiveCall call) {
        Cause declared = call.watch().declaredWait();
        Look chosen = null;
        for (AccountStack worker : call.workers()) {
            if (worker.isCurrent()) {
                return; // This is the request for the profile.
            }
            if (chosen == null || (chosen.kind == TimeKind.OTHER && declared == null)) {
                Look look = lookAt(worker, call);
                if (look == null) {
                    return;
                }
                chosen = chosen == null || look.kind != TimeKind.OTHER ? look : chosen;
            }
        }
        List<String> frames = chosen == null ? new ArrayList<>() : framesOf(chosen.stack);
        TimeKind kind = chosen == null ? TimeKind.OTHER : chosen.kind;
        if (declared != null && (kind == TimeKind.OTHER || kind == TimeKind.OUTGOING)) {
            kind = declared.kind();
            frames.add("(" + kind.name().toLowerCase(Locale.ROOT)
                    + (declared.name() == null ? "" : " " + Names.clean(declared.name())) + ")");
        } else if (chosen == null) {
            frames.add("(no thread)");
        }
        tally.add(
                call.watch().name(), frames, kind, chosen != null && kind == TimeKind.LOCK ? holderFor(chosen) : null);
    }

    private record Look(Thread thread, ThreadStack stack, TimeKind kind) {}

    /** Returns null if the thread has moved on. */
    private @Nullable Look lookAt(AccountStack worker, ActiveCall call) {
        Sighting sighting = Sighting.of(worker.thread());
        ThreadStack stack = ThreadStack.of(worker.thread());
        return !stack.frames().isEmpty() && worker.worksFor(call) && sighting.equals(Sighting.of(worker.thread()))
                ? new Look(
                        worker.thread(),
                        stack,
                        calls.waitFrames().causeOf(sighting, stack).kind())
                : null;
    }

    private Profile.@Nullable Holder holderFor(Look waiter) {
        LockHolders.Holder holder = calls.lockHolders().of(waiter.thread, waiter.stack);
        if (holder == null) {
            return null;
        }
        List<String> frames = holder.thread() == null ? List.of() : framesOf(ThreadStack.of(holder.thread()));
        return new Profile.Holder(holder.owner(), holder.threadName(), frames, holder.inferred());
    }

    /** Leaves out a lambda's own class, whose name is new in every run. */
    private static List<String> framesOf(ThreadStack stack) {
        List<String> frames = stack.frames().stream()
                .filter(frame -> !frame.getClassName().contains("/"))
                .map(frame -> StackTally.frame(frame.getClassName(), frame.getMethodName(), frame.getLineNumber()))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.reverse(frames);
        return frames;
    }
}
