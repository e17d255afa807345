package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.AccountStacks;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.util.internal.Nanos;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the calls that are worth a look, and finds one again by its id: those that have used most CPU, those that have most unsent, and then the oldest. An
 * abandoned call counts for as long as a thread works for it. Only readers and the sampler come here, under the monitor.
 */
public final class RunningCalls {
    private static final int MAX_COSTLIEST = 10;
    private static final int MAX_BEHIND = 10;
    private static final int MAX_OLDEST = 20;
    private static final int MAX_REMEMBERED = 10_000;
    private static final long MIN_CPU_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MIN_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long MIN_UNSENT_BYTES = 1 << 20;

    private final AccountStacks stacks;
    private final OpenCalls open;
    private final Function<ActiveCall, Cause> states;

    /** The calls that have been shown, oldest first. */
    @GuardedBy("this")
    private final Map<ActiveCall, Listing> listings = new LinkedHashMap<>();

    /** Starts anywhere, so that an id from another instance, or from before a restart, fits no call here. */
    @GuardedBy("this")
    private long lastId = ThreadLocalRandom.current().nextLong(1L << 44, 1L << 47);

    private static final class Listing {
        final String id;
        long sweptCpuNanos = -1;

        Listing(String id) {
            this.id = id;
        }
    }

    /** A call's figures, read once so that they hold still while they are sorted. */
    private record Row(ActiveCall call, long cpuNanos, long ageNanos, long unsentBytes, boolean stalled) {
        static Row of(ActiveCall call) {
            CallWatch.Replies replies = call.watch().replies();
            return new Row(
                    call,
                    call.postedNanos(),
                    call.ageNanos(),
                    replies == null ? 0 : replies.backlog().unsentBytes(),
                    replies != null && replies.backlog().isStalled());
        }
    }

    RunningCalls(AccountStacks stacks, OpenCalls open, Function<ActiveCall, Cause> states) {
        this.stacks = stacks;
        this.open = open;
        this.states = states;
    }

    public List<CpuSnapshot.RunningCall> snapshot() {
        Map<ActiveCall, Thread> workers = workers();
        List<Row> rows = Stream.concat(
                        open.all().stream().filter(call -> call.watch().isOpen()),
                        workers.keySet().stream()
                                .filter(call ->
                                        !call.isFinished() || call.life().isAbandoned()))
                .distinct()
                .map(Row::of)
                .toList();
        return Stream.of(costliest(rows), furthestBehind(rows), oldest(rows))
                .flatMap(some -> some)
                .distinct()
                .map(row -> show(row, workers.get(row.call)))
                .toList();
    }

    private Map<ActiveCall, Thread> workers() {
        Map<ActiveCall, Thread> workers = new HashMap<>();
        stacks.all()
                .forEach(stack -> stack.forEachOpenAccount(account -> {
                    ActiveCall call = ActiveCall.behind(account);
                    if (call != null) {
                        workers.put(call, stack.thread());
                    }
                }));
        return workers;
    }

    private static Stream<Row> costliest(List<Row> rows) {
        return rows.stream()
                .filter(row -> row.cpuNanos >= MIN_CPU_NANOS)
                .sorted(Comparator.comparingLong(Row::cpuNanos).reversed())
                .limit(MAX_COSTLIEST);
    }

    private static Stream<Row> furthestBehind(List<Row> rows) {
        return rows.stream()
                .filter(row -> row.stalled || row.unsentBytes >= MIN_UNSENT_BYTES)
                .sorted(Comparator.comparingLong(Row::unsentBytes).reversed())
                .limit(MAX_BEHIND);
    }

    /** Operations take turns, or one method's idle streams would hide every other's stuck call. */
    private static Stream<Row> oldest(List<Row> rows) {
        Comparator<Row> oldestFirst = Comparator.comparingLong(Row::ageNanos).reversed();
        Map<String, Integer> seen = new HashMap<>();
        Map<Integer, List<Row>> byTurn = new TreeMap<>();
        rows.stream()
                .filter(row -> row.ageNanos >= MIN_AGE_NANOS)
                .sorted(oldestFirst)
                .forEachOrdered(row -> {
                    int turn = seen.merge(row.call.watch().name(), 1, Integer::sum);
                    byTurn.computeIfAbsent(Math.min(turn, MAX_OLDEST), first -> new ArrayList<>())
                            .add(row);
                });
        return byTurn.values().stream().flatMap(List::stream).limit(MAX_OLDEST).sorted(oldestFirst);
    }

    private CpuSnapshot.RunningCall show(Row row, @Nullable Thread worker) {
        ActiveCall call = row.call;
        CallerAccount caller = call.caller();
        Cause state = states.apply(call);
        String traceId = call.traceId();
        return new CpuSnapshot.RunningCall(
                call.watch().name(),
                caller == null ? null : caller.name(),
                Nanos.toSeconds(row.cpuNanos),
                Nanos.toSeconds(row.ageNanos),
                idOf(call),
                worker == null ? null : Names.clean(worker.getName()),
                call.life().isAbandoned(),
                state.kind(),
                state.name() == null ? null : Names.clean(state.name()),
                traceId == null ? null : Names.clean(traceId),
                row.unsentBytes,
                row.stalled,
                call.effectOfCancel());
    }

    private synchronized String idOf(ActiveCall call) {
        Listing listing = listings.get(call);
        if (listing == null) {
            if (listings.size() == MAX_REMEMBERED) {
                listings.remove(listings.keySet().iterator().next());
            }
            listing = new Listing(Long.toHexString(++lastId));
            listings.put(call, listing);
        }
        return listing.id;
    }

    /** Returns the call that was shown with this id, unless it is long gone. */
    public synchronized Optional<ActiveCall> find(String id) {
        return listings.entrySet().stream()
                .filter(entry -> entry.getValue().id.equals(id))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Forgets the calls that have finished, have no thread, and have used no CPU since the last sweep. */
    synchronized void sweep() {
        listings.entrySet().removeIf(entry -> {
            ActiveCall call = entry.getKey();
            long before = entry.getValue().sweptCpuNanos;
            entry.getValue().sweptCpuNanos = call.postedNanos();
            return (call.isFinished()
                            || (call.watch().isUnstarted() && !call.watch().isOpen()))
                    && call.workers().isEmpty()
                    && before == entry.getValue().sweptCpuNanos;
        });
    }
}
