package io.github.rpcresources.time.internal;

import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.time.TimeKind;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What can be seen of a thread without its stack, and so without pausing it or any other.
 *
 * @param blocker the class of what it is parked on, if anything
 */
public record Sighting(Posture posture, @Nullable String blocker, boolean virtual) {
    /** A thread's state, with the runnable ones told apart. */
    public enum Posture {
        RUNNING,
        /** A platform thread in native code, which is nearly always a socket or a file. */
        IN_NATIVE,
        /** A virtual thread that could run, and has no carrier. */
        UNMOUNTED,
        BLOCKED,
        WAITING,
        TIMED_WAITING
    }

    public static Sighting of(Thread thread) {
        boolean virtual = VirtualThreads.isVirtual(thread);
        Posture posture = switch (thread.getState()) {
            case RUNNABLE -> virtual ? ofVirtual(thread) : ofPlatform(thread);
            case BLOCKED -> Posture.BLOCKED;
            case TIMED_WAITING -> Posture.TIMED_WAITING;
            case WAITING, NEW, TERMINATED -> Posture.WAITING;
        };
        Object blocker =
                posture == Posture.WAITING || posture == Posture.TIMED_WAITING ? LockSupport.getBlocker(thread) : null;
        return new Sighting(posture, blocker == null ? null : blocker.getClass().getName(), virtual);
    }

    private static Posture ofVirtual(Thread thread) {
        return VirtualThreads.carrierName(thread).isEmpty() ? Posture.UNMOUNTED : Posture.RUNNING;
    }

    /** With no frames asked for, the JVM answers without a safepoint. */
    private static Posture ofPlatform(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), 0);
        return info != null && info.isInNative() ? Posture.IN_NATIVE : Posture.RUNNING;
    }

    /** Returns the cause as far as this tells it. */
    Cause plainCause() {
        return Cause.of(
                switch (posture) {
                    case RUNNING -> TimeKind.CPU;
                    case IN_NATIVE -> TimeKind.IO;
                    case UNMOUNTED -> TimeKind.EXECUTOR;
                    case BLOCKED -> TimeKind.LOCK;
                    case WAITING, TIMED_WAITING -> TimeKind.OTHER;
                });
    }

    /** Returns whether a stack would tell no more. */
    boolean isPlain() {
        return posture == Posture.UNMOUNTED || (posture == Posture.RUNNING && !virtual);
    }

    /** Returns whether unlike things look like this: a virtual thread that sleeps or reads a socket, or computes or reads a file. */
    boolean isVague() {
        return virtual && blocker == null && posture != Posture.BLOCKED;
    }
}
