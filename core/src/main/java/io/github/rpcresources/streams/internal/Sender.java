package io.github.rpcresources.streams.internal;

import io.github.rpcresources.compat.internal.ThreadTraits;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One thread, as a sender of messages. Only that thread uses it.
 *
 * <p>It lives as long as the thread, which may outlive the app. So it knows calls only by their identity hash codes, with 0 for
 * none. Two calls that share one can only spare a sender its wait.
 */
public final class Sender {
    private static final ThreadLocal<Sender> CURRENT = ThreadLocal.withInitial(Sender::new);

    /** A thread that serves many streams comes back to them, so a few are enough to tell. */
    private static final int REMEMBERED = 4;

    private final @Nullable Send[] earlier = new Send[REMEMBERED];
    private int next;
    private @Nullable Send latest;
    private @Nullable ThreadTraits traits;
    private @Nullable Executor executor;
    private boolean inDuplexCallback;

    /** Stands for one stream, for as long as the app may send on it. */
    public static final class Target {
        private final int owner;
        private volatile boolean open = true;

        /** The owner is the served call itself, or the call for which an outgoing one was made. */
        public Target(@Nullable Object owner) {
            this.owner = System.identityHashCode(owner);
        }

        public void close() {
            open = false;
        }

        public boolean isOpen() {
            return open;
        }
    }

    /** Messages on one stream, which the thread sent while it worked for some call or for none. */
    private record Send(Target target, int forCall) {
        boolean wasForOwner() {
            return forCall != 0 && forCall == target.owner;
        }
    }

    private Sender() {}

    public static Sender current() {
        return CURRENT.get();
    }

    /** Returns whether the thread's last message was for this stream too, so that there is nothing to note. */
    public boolean isSendingOn(Target target) {
        return latest != null && latest.target == target;
    }

    public void turnTo(Target target, @Nullable Object forCall) {
        if (latest != null && latest.target.open) {
            earlier[next] = latest;
            next = (next + 1) % REMEMBERED;
        }
        latest = new Send(target, System.identityHashCode(forCall));
    }

    /** Returns whether it has sent on another open stream while it worked for this call. */
    public boolean servesOthersFor(Object call) {
        return sentOnAnother(send -> send.forCall == System.identityHashCode(call));
    }

    /** Returns whether it has sent on another open stream, leaving out what it did as a part of some other call. */
    public boolean servesOthers(@Nullable Object call) {
        return sentOnAnother(send -> !send.wasForOwner() || send.forCall == System.identityHashCode(call));
    }

    private boolean sentOnAnother(Predicate<Send> counts) {
        for (Send send : earlier) {
            if (send != null && send.target.open && !isSendingOn(send.target) && counts.test(send)) {
                return true;
            }
        }
        return false;
    }

    public ThreadTraits traits() {
        if (traits == null) {
            traits = ThreadTraits.ofThisThread();
        }
        return traits;
    }

    /** Returns the executor whose task the thread is running, if that has been said. */
    public @Nullable Executor executor() {
        return executor;
    }

    /** Runs a task that this executor was given. */
    public void runOn(Executor source, Runnable task) {
        Executor outer = executor;
        executor = source;
        try {
            task.run();
        } finally {
            executor = outer;
        }
    }

    public boolean isInDuplexCallback() {
        return inDuplexCallback;
    }

    /** Runs a callback of an outgoing bidirectional call whose server can still send. */
    public void runDuplexCallback(Runnable callback) {
        boolean outer = inDuplexCallback;
        inDuplexCallback = true;
        try {
            callback.run();
        } finally {
            inDuplexCallback = outer;
        }
    }
}
