package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.spi.WarnOnce;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the CPU of virtual threads by sampling. A carrier thread that is found running stands for the whole gap since
 * the last sweep. That much of its unbilled CPU goes to the account of the virtual thread mounted on it, or to nobody.
 * Billing all of it would favour whichever method tends to follow the calls that the sweeps miss.
 *
 * <p>Only {@link Thread#toString} tells which carrier that is. The form is undocumented, so the first virtual thread
 * checks it; if it does not fit, work on virtual threads counts as unmeasured. A sweep is bounded twice: in the number
 * of threads watched, and by resting for 200 times as long as it took. The few threads that were lately found running are
 * looked at in every round all the same, so that a runaway call soon has samples enough to be stopped.
 */
final class VirtualThreadSampler {
    private static final int MAX_WATCHED = 16_384;
    private static final int REST_FACTOR = 200;

    /** Sweeps may miss a carrier more often than chance would, so each bills at least one such part of its balance. */
    private static final int BALANCE_PARTS = 4;

    /** Older CPU says nothing about whoever runs next. */
    private static final long KEEP_IDLE_BALANCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long FOLLOW_FOR_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Clocks clocks;
    private final Set<VirtualAccountStack> watched = ConcurrentHashMap.newKeySet();
    private final WarnOnce unsupported = new WarnOnce(CpuLedger.class);
    private volatile @Nullable Boolean supported;

    /** Changed by the sampler only. */
    private final Map<String, Carrier> carriers = new ConcurrentHashMap<>();

    // Touched by the sampler only.
    private final Map<VirtualAccountStack, Long> lastFoundRunning = new HashMap<>();
    private long lastSweepNanos;
    private long nextSweepNanos;

    VirtualThreadSampler(Clocks clocks) {
        this.clocks = clocks;
        this.lastSweepNanos = clocks.nanoTime();
        this.nextSweepNanos = lastSweepNanos;
    }

    /** Called on the account stack's own thread. Returns whether its work will be sampled. */
    boolean watch(VirtualAccountStack accountStack) {
        Boolean usable = supported;
        if (usable == null) {
            Thread carrier = findThread(VirtualThreads.carrierName(accountStack.thread));
            usable = carrier != null && clocks.threadCpuNanos(carrier) >= 0;
            supported = usable;
        }
        if (!usable) {
            unsupported.warn(
                    "This JVM does not tell which carrier runs a virtual thread, so their work counts as unmeasured",
                    null);
        }
        return usable && watched.size() < MAX_WATCHED && watched.add(accountStack);
    }

    void forget(VirtualAccountStack accountStack) {
        watched.remove(accountStack);
    }

    /** Returns the virtual threads that are working for somebody. */
    Collection<VirtualAccountStack> watched() {
        return watched;
    }

    /** Returns how much of a carrier's CPU has gone to accounts, or still may. For any other thread that is nothing. */
    long billedOrOwedNanos(Thread thread) {
        Carrier carrier = carriers.get(thread.getName());
        return carrier == null ? 0 : clocks.threadCpuNanos(thread) - carrier.unownedNanos;
    }

    void sample(long now) {
        if (now - nextSweepNanos >= 0 && !(watched.isEmpty() && carriers.isEmpty())) {
            sweep(now);
        } else if (!lastFoundRunning.isEmpty()) {
            noteSamples(findMounted(lastFoundRunning.keySet()), false, now);
        }
    }

    private void sweep(long now) {
        long startCpuNanos = clocks.threadCpuNanos();
        Map<String, Mounted> mounted = findMounted(watched);
        mounted.keySet().forEach(this::learnCarrier);
        carriers.values().removeIf(carrier -> !carrier.thread.isAlive());
        noteSamples(mounted, true, now);
        carriers.forEach((name, carrier) -> {
            Mounted running = mounted.get(name);
            carrier.bill(running == null ? null : running.account(), now - lastSweepNanos, now);
        });
        lastSweepNanos = now;
        // A coarse clock can make one sweep look very dear, so the rest is capped.
        long restNanos = (clocks.threadCpuNanos() - startCpuNanos) * REST_FACTOR;
        nextSweepNanos = now + Math.min(restNanos, TimeUnit.SECONDS.toNanos(1));
    }

    /** Each look stands for what the carrier has used since that virtual thread was last looked at. */
    private void noteSamples(Map<String, Mounted> mounted, boolean isSweep, long now) {
        Map<VirtualAccountStack, Long> found = new HashMap<>();
        carriers.forEach((name, carrier) -> {
            long reading = clocks.threadCpuNanos(carrier.thread);
            Mounted running = mounted.get(name);
            CallAccount call = running == null ? null : running.account().callAccount();
            if (running != null && call != null) {
                long before =
                        lastFoundRunning.containsKey(running.accountStack()) ? carrier.atLastLook : carrier.atLastSweep;
                call.noteSample(before < 0 ? 0 : reading - before);
                found.put(running.accountStack(), now);
            }
            carrier.atLastLook = reading;
            carrier.atLastSweep = isSweep ? reading : carrier.atLastSweep;
        });
        lastFoundRunning.putAll(found);
        if (isSweep) {
            lastFoundRunning.values().removeIf(atNanos -> now - atNanos >= FOLLOW_FOR_NANOS);
        }
    }

    private record Mounted(VirtualAccountStack accountStack, Account account) {}

    /** Returns who is running on each carrier, and takes the threads that have ended out of the set. */
    private static Map<String, Mounted> findMounted(Set<VirtualAccountStack> accountStacks) {
        Map<String, Mounted> mounted = new HashMap<>();
        for (Iterator<VirtualAccountStack> each = accountStacks.iterator(); each.hasNext(); ) {
            VirtualAccountStack accountStack = each.next();
            Thread.State state = accountStack.thread.getState();
            if (state == Thread.State.TERMINATED) {
                each.remove();
            } else if (state == Thread.State.RUNNABLE) {
                String carrier = VirtualThreads.carrierName(accountStack.thread);
                Account account = accountStack.billed();
                if (account != null && !carrier.isEmpty()) {
                    mounted.put(carrier, new Mounted(accountStack, account));
                }
            }
        }
        return mounted;
    }

    private void learnCarrier(String name) {
        Thread thread = carriers.containsKey(name) ? null : findThread(name);
        if (thread != null) {
            carriers.put(name, new Carrier(thread));
        }
    }

    private static @Nullable Thread findThread(String name) {
        return JavaThreads.all().stream()
                .filter(thread -> !name.isEmpty() && thread.getName().equals(name))
                .findFirst()
                .orElse(null);
    }

    private final class Carrier {
        final Thread thread;

        // Readings of its clock.
        long atLastLook;
        long atLastSweep;

        long billedNanos;
        long billedAtNanos = clocks.nanoTime();
        /** The part of {@link #billedNanos} that went to nobody. */
        volatile long unownedNanos;

        Carrier(Thread thread) {
            this.thread = thread;
            this.billedNanos = clocks.threadCpuNanos(thread);
            this.unownedNanos = billedNanos;
            this.atLastLook = billedNanos;
            this.atLastSweep = billedNanos;
        }

        void bill(@Nullable Account mounted, long gapNanos, long now) {
            boolean idle = mounted == null && isIdle();
            if (idle && now - billedAtNanos < KEEP_IDLE_BALANCE_NANOS) {
                return;
            }
            billedAtNanos = now;
            long reading = clocks.threadCpuNanos(thread);
            long balance = reading - billedNanos;
            if (idle || balance <= 0 || billedNanos < 0) {
                disown(balance);
                billedNanos = reading;
                return;
            }
            long nanos = Math.min(balance, Math.max(gapNanos, balance / BALANCE_PARTS));
            billedNanos += nanos;
            if (mounted != null) {
                mounted.chargeEstimate(nanos);
            } else {
                disown(nanos);
            }
        }

        private void disown(long nanos) {
            long before = unownedNanos;
            unownedNanos = before + nanos;
        }

        /** A carrier reports WAITING while it runs a virtual thread too, but then it is not parked on its pool. */
        private boolean isIdle() {
            return LockSupport.getBlocker(thread) != null;
        }
    }
}
