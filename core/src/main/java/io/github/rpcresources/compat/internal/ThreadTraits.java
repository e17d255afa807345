package io.github.rpcresources.compat.internal;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import reactor.core.scheduler.Schedulers;

/**
 * What the frames and the class of a thread say about it.
 *
 * @param mayBlock false for an event loop, and for a thread that its library marks as one that must never wait
 * @param isPooled whether it belongs to a pool, which may have no other thread for its next task
 */
public record ThreadTraits(boolean mayBlock, boolean isPooled) {
    /** OkHttp reads each connection on a thread of its own, and Undertow's loops are XNIO's. */
    private static final Pattern LOOP = Pattern.compile(Pattern.quote(EventLoopFrames.LOOP)
            + "|^io\\.grpc\\.okhttp\\..*FrameHandler|^org\\.xnio\\.nio\\.WorkerThread");

    /** The last is how Spring's executor with a thread for each task keeps to a limit. */
    private static final Pattern POOL =
            Pattern.compile("ThreadPool|QueueExecutor|CoroutineScheduler|TaskTrackingRunnable");

    private static final String RX_JAVAS_MARK = "NonBlockingThread";
    private static final boolean HAS_REACTOR = Compatibility.isPresent("reactor.core.scheduler.Schedulers");

    /** It walks the stack, so ask once for each thread. */
    public static ThreadTraits ofThisThread() {
        List<String> frames = StackWalker.getInstance()
                .walk(all -> all.map(StackWalker.StackFrame::getClassName).toList());
        boolean isMarked = (HAS_REACTOR && Schedulers.isInNonBlockingThread())
                || Stream.of(Thread.currentThread().getClass().getInterfaces())
                        .anyMatch(mark -> mark.getSimpleName().equals(RX_JAVAS_MARK));
        return new ThreadTraits(
                !isMarked && frames.stream().noneMatch(LOOP.asPredicate()),
                frames.stream().anyMatch(POOL.asPredicate()));
    }
}
