package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.compat.internal.TransportStream;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one stream ahead of the app, so that one wake-up delivers many messages.
 *
 * <p>Stock grpc-java crosses to the event loop and back for every {@code request(1)}. An inbox stands in for the
 * stream's deframer. The event loop fills it, up to a budget in bytes, and a <em>drain</em> on the call's executor
 * takes a message for each one that the app has requested. Since all this is below grpc-java's call layer, contexts,
 * interceptors, deadlines and errors work as they always do.
 *
 * <p>Order rests on three rules. There is one drain at a time. The stock deframer gets a message, or the end of the
 * stream, only while no drain is active and nothing is queued. And the stream does not close while a drain is being
 * scheduled, or the app could get a message after its closing callback.
 */
final class Inbox implements TransportStream.Reader, MemoryBudget.Holder {
    /** After this long a drain gives up its thread, so that other calls and this one's other events get their turn. */
    private static final long TURN_NANOS = 1_000_000;

    /** Reading the clock would be a good part of a message this quick, so a run of them looks at it less often. */
    private static final long QUICK_NANOS = 2_000;

    private static final int QUICK_MESSAGES_PER_LOOK = 4;

    private final TransportStream.Inbound inbound;
    private final FrameReader reader;
    private final int budgetBytes;
    private final MemoryBudget.Reservation memory;
    private final DrainListener listener;

    /** The executor behind the call's own queue, or one that runs a task on the spot if that is not known. */
    private final Executor shared;

    private final BooleanSupplier cancelled;
    private final Runnable beforeFailure;
    private final AtomicLong requested = new AtomicLong();
    private final AtomicBoolean pumpAsked = new AtomicBoolean();

    @GuardedBy("this")
    private final Deque<InboundChunk> chunks = new ArrayDeque<>(2);

    @GuardedBy("this")
    private int queuedBytes;

    @GuardedBy("this")
    private int beingScheduled;

    /** Whether the event loop left something undone: bytes that it could not queue, or the end of the stream. */
    @GuardedBy("this")
    private boolean loopHasWork;

    @GuardedBy("this")
    private boolean drained;

    /** Less what drains requested themselves. Belongs to the active drain, or to the lock's holder while there is none. */
    private long delivered;

    // Written under the lock.
    private volatile boolean draining;
    private volatile boolean closed;

    private volatile boolean readingAhead;

    /** The thread of the active drain. Any other thread may see a stale value, but never its own. */
    private @Nullable Thread drainer;

    private volatile DrainScheduling scheduling = DrainScheduling.LOOP_SO_FAR;

    // Event loop only.
    private boolean endOfStream;

    /** Who may schedule a drain. Finding out is dear, so it waits until a request has come from outside a drain. */
    private enum DrainScheduling {
        LOOP_SO_FAR,
        FIND_OUT,
        LOOP_ONLY,
        ANY_THREAD
    }

    Inbox(
            TransportStream.Inbound inbound,
            int budgetBytes,
            MemoryBudget allStreams,
            StreamStats stats,
            DrainListener listener,
            Executor shared,
            BooleanSupplier cancelled,
            Runnable beforeFailure) {
        this.inbound = inbound;
        this.memory = allStreams.reservationFor(this);
        this.reader = new FrameReader(inbound, memory, stats);
        this.budgetBytes = budgetBytes;
        this.listener = listener;
        this.shared = shared;
        this.cancelled = cancelled;
        this.beforeFailure = beforeFailure;
    }

    /** Until this is called, from any thread, a message is read only once it has been requested. */
    void startReadingAhead() {
        if (!readingAhead) {
            readingAhead = true;
            askForPump();
        }
    }

    @Override
    public void beforeFailure() {
        beforeFailure.run();
    }

    /** Inside a drain it costs no more than a subtraction. */
    @Override
    public void request(long count) {
        if (closed) {
            return;
        }
        if (drainer == Thread.currentThread()) {
            delivered -= count;
            return;
        }
        requested.addAndGet(count);
        if (draining) {
            return;
        }
        boolean claimed;
        synchronized (this) {
            if (draining || closed || (chunks.isEmpty() && !loopHasWork)) {
                return;
            }
            if (scheduling == DrainScheduling.LOOP_SO_FAR && !chunks.isEmpty() && drained) {
                scheduling = DrainScheduling.FIND_OUT;
            }
            claimed = scheduling == DrainScheduling.ANY_THREAD && claimDrain();
        }
        if (claimed) {
            scheduleDrain();
        } else {
            askForPump();
        }
    }

    @Override
    public void endOfStream() {
        endOfStream = true;
        pump();
    }

    /** Messages already requested and queued are still delivered. */
    @Override
    public void close() {
        memory.close();
        synchronized (this) {
            closed = true;
            if (beingScheduled > 0) {
                return;
            }
        }
        inbound.finish();
    }

    @Override
    public void pump() {
        while (!closed && !inbound.isStockBusy()) {
            readAhead();
            boolean claimed;
            synchronized (this) {
                loopHasWork = reader.hasBytes() || endOfStream;
                claimed = claimDrain();
                if (!claimed) {
                    if (draining || !chunks.isEmpty() || !reader.hasBytes() || !hasDemand()) {
                        break;
                    }
                    delivered++;
                }
            }
            if (claimed) {
                scheduleDrain();
            } else {
                reader.deliverOneTheStockWay();
            }
        }
        if (endOfStream && !reader.hasBytes() && closeIfIdle()) {
            memory.close();
            inbound.finish();
        }
    }

    private void readAhead() {
        for (int room = roomBytes(); room > 0 && reader.hasBytes(); room = roomBytes()) {
            InboundChunk chunk = reader.nextChunk(room);
            if (chunk == null) {
                return;
            }
            synchronized (this) {
                chunks.add(chunk);
                queuedBytes += chunk.costBytes;
            }
        }
    }

    private synchronized int roomBytes() {
        return readingAhead ? budgetBytes - queuedBytes : 0;
    }

    private synchronized boolean closeIfIdle() {
        boolean idle = !closed && !draining && chunks.isEmpty();
        closed |= idle;
        return idle;
    }

    /** Returns whether a drain is bound to deliver another message, unless the stream closes first. */
    synchronized boolean hasMessageDue() {
        return !closed && !chunks.isEmpty() && hasDemand();
    }

    private boolean hasDemand() {
        return delivered < requested.get();
    }

    /** Returns true if there is something to drain, and then the caller must {@link #scheduleDrain}. */
    @GuardedBy("this")
    private boolean claimDrain() {
        if (draining || chunks.isEmpty() || !hasDemand()) {
            return false;
        }
        draining = true;
        beingScheduled++;
        return true;
    }

    private void scheduleDrain() {
        try {
            inbound.scheduleDrain(new Drain());
        } catch (RuntimeException executorRefused) {
            inbound.execute(() -> {
                throw executorRefused;
            });
        } finally {
            boolean closeIsDue;
            synchronized (this) {
                closeIsDue = --beingScheduled == 0 && closed;
            }
            if (closeIsDue) {
                inbound.finishShortly();
            }
        }
    }

    private void askForPump() {
        if (pumpAsked.compareAndSet(false, true)) {
            inbound.execute(() -> {
                pumpAsked.set(false);
                pump();
            });
        }
    }

    /**
     * Asks for the next drain from behind the tasks that are waiting for a thread. A thread runs the call's own queue until
     * that is empty, so the call would keep this one if the drain got there first. A loop that is woken now is often that
     * quick, since it may take this thread's core. It is the loop that submits, as on stock: an executor that makes its
     * submitter wait for a free thread would never get this one back.
     */
    private void askForPumpBehindOthers() {
        inbound.execute(() -> {
            try {
                shared.execute(this::askForPump);
            } catch (RuntimeException | OutOfMemoryError fullOrOutOfThreads) {
                pump();
            }
        });
    }

    /** One turn on the call's executor. grpc-java takes from it until it gives null, even after a callback throws. */
    private final class Drain implements Supplier<@Nullable InputStream> {
        private @Nullable InboundChunk chunk;
        private boolean started;
        private boolean ended;
        private long startedAtNanos;
        private long lookedAtNanos;
        private int messagesUntilLook = 2;
        private int messagesPerLook = 1;

        @Override
        public @Nullable InputStream get() {
            if (!started) {
                start();
            }
            // Once the stream has closed no later drain is allowed, so this one delivers all that is owed.
            boolean turnIsOver = --messagesUntilLook == 0 && isTurnOver() && !closed;
            while (!ended) {
                InboundChunk current = !turnIsOver && hasDemand() ? currentChunk() : null;
                if (current != null) {
                    delivered++;
                    InputStream message = current.next(listener != DrainListener.NONE);
                    if (current.isSpent()) {
                        drop(current);
                    }
                    if (!cancelled.getAsBoolean()) { // grpc-java asks only once per drain.
                        return message;
                    }
                } else {
                    tryToEnd(turnIsOver);
                    turnIsOver = false;
                }
            }
            return null;
        }

        private void start() {
            started = true;
            drainer = Thread.currentThread();
            if (scheduling == DrainScheduling.FIND_OUT) {
                scheduling = inbound.isExecutorThreadSafe() ? DrainScheduling.ANY_THREAD : DrainScheduling.LOOP_ONLY;
            }
            listener.drainStarted();
            startedAtNanos = System.nanoTime();
            lookedAtNanos = startedAtNanos;
        }

        private boolean isTurnOver() {
            long now = System.nanoTime();
            messagesPerLook = now - lookedAtNanos < messagesPerLook * QUICK_NANOS ? QUICK_MESSAGES_PER_LOOK : 1;
            messagesUntilLook = messagesPerLook;
            lookedAtNanos = now;
            return now - startedAtNanos >= TURN_NANOS;
        }

        private @Nullable InboundChunk currentChunk() {
            if (chunk == null) {
                synchronized (Inbox.this) {
                    chunk = chunks.peek();
                }
            }
            return chunk;
        }

        private void drop(InboundChunk spent) {
            boolean refill;
            synchronized (Inbox.this) {
                chunks.remove();
                chunk = chunks.peek();
                queuedBytes -= spent.costBytes;
                refill = loopHasWork && chunk != null && queuedBytes <= budgetBytes / 2;
            }
            memory.shrink(spent.costBytes);
            if (refill) {
                askForPump();
            }
        }

        private void tryToEnd(boolean turnIsOver) {
            boolean pump;
            synchronized (Inbox.this) {
                // A request that still saw draining as true had already raised the demand that is read next.
                draining = false;
                boolean more = hasDemand() && !chunks.isEmpty();
                if (more && (closed || !turnIsOver)) {
                    draining = true;
                    return;
                }
                drainer = null;
                drained = true;
                pump = !closed && (more || (loopHasWork && chunks.isEmpty()));
            }
            ended = true;
            listener.drainEnded();
            if (pump && turnIsOver) {
                askForPumpBehindOthers();
            } else if (pump) {
                askForPump();
            }
        }
    }
}
