package io.github.rpcresources.async.internal;

/**
 * Counts the frames that following Reactor has put on one thread's stack. A chain that recurses gains some at every level,
 * and would overflow sooner than without them. So past a limit, what the thread starts is not followed.
 */
final class AddedFrames {
    /** About a fiftieth of what the default stack holds. */
    private static final int LIMIT = 160;

    /** The frames that a change of account takes. */
    static final int TO_CHANGE_ACCOUNTS = 4;

    /** An array, so that a thread that outlives the app does not keep its classes. */
    private static final ThreadLocal<int[]> COUNT = ThreadLocal.withInitial(() -> new int[1]);

    private AddedFrames() {}

    /** Returns this thread's count. Take the frames off it again in place, since a call may find no stack left. */
    static int[] add(int frames) {
        int[] count = COUNT.get();
        count[0] += frames;
        return count;
    }

    static boolean areAtTheLimit() {
        return COUNT.get()[0] >= LIMIT;
    }
}
