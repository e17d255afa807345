package io.github.rpcresources.caps.internal;

import static java.util.Objects.requireNonNullElseGet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.spi.CapStore;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Clocks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The caps in force, by caller. Looking one up takes no lock, and the monitor keeps changes apart. */
public final class CapRegistry {
    private static final double NONE = Double.POSITIVE_INFINITY;

    private final Clocks clocks;
    private final AlarmTimer timer;
    private final Predicate<Runnable> background;
    private final Alarm alarm;

    private volatile InForce inForce = new InForce(Set.of(), Map.of());
    private volatile @Nullable CapSharing sharing;

    @GuardedBy("this")
    private boolean closed;

    private record InForce(Set<String> withEntries, Map<String, CallerCaps> caps) {}

    /** {@code background} takes an exchange with a store, which may block, or says that it has no thread for it. */
    public CapRegistry(Clocks clocks, AlarmTimer timer, Predicate<Runnable> background) {
        this.clocks = clocks;
        this.timer = timer;
        this.background = background;
        this.alarm = timer.newAlarm(() -> all().values().forEach(CallerCaps::serveLine));
    }

    /** Puts these rules in force, in place of all earlier ones. A cap that stays keeps its balance. */
    public synchronized void configure(List<CallerRule> rules, boolean enforce) {
        Map<String, CallerCaps> lifted = new HashMap<>(all());
        Map<String, CallerCaps> wanted = new HashMap<>();
        for (CallerRule rule : rules) {
            if (rule.hasCap() && !closed) {
                CallerCaps caps = requireNonNullElseGet(
                        lifted.remove(rule.name()), () -> new CallerCaps(rule.name(), clocks::nanoTime, alarm));
                caps.setEntry(rule.entry());
                caps.configure(rule.cpuLimit().toCores(clocks.availableCores()), rule.callsPerSecond(), enforce);
                wanted.put(rule.name(), caps);
            }
        }
        inForce = new InForce(
                rules.stream().map(CallerRule::name).collect(Collectors.toUnmodifiableSet()), Map.copyOf(wanted));
        lifted.values().forEach(caps -> {
            caps.configure(NONE, NONE, enforce);
            caps.serveLine();
        });
        CapSharing fleet = sharing;
        if (fleet != null) {
            fleet.wake();
        }
    }

    /** Returns the caps that hold for the caller of this name, if any do. */
    public @Nullable CallerCaps of(String caller) {
        InForce now = inForce;
        return now.caps.isEmpty() ? null : now.caps.get(CallerRule.heldAs(caller, now.withEntries));
    }

    /** Returns the caps by the matches of their entries. */
    public Map<String, CallerCaps> all() {
        return inForce.caps;
    }

    /** Has the caps hold for all instances that use this store. The first store stands. */
    public synchronized void shareThrough(CapStore store) {
        if (sharing == null) {
            var fleet = new CapSharing(store, this::balances, clocks::nanoTime, timer, background);
            sharing = fleet;
            fleet.wake();
        }
    }

    private Set<CapBalance> balances() {
        return all().values().stream().flatMap(CallerCaps::balances).collect(Collectors.toSet());
    }

    /** Returns why the caps are not in step with the fleet's, if they should be and are not. */
    public Optional<Throwable> storeTrouble() {
        return Optional.ofNullable(sharing).flatMap(CapSharing::trouble);
    }

    /** Lifts every cap, since no timer will end a wait from now on. */
    public synchronized void close() {
        closed = true;
        configure(List.of(), false);
    }
}
