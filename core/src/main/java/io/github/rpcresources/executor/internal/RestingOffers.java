package io.github.rpcresources.executor.internal;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The run queues of one priority that may run, in groups that are not on the {@link Watchlist}. While a group rests,
 * neither its oldest task nor its standing among its peers can change, so they are kept in a tree that finds the best
 * without looking at all. Guarded by the executor's lock.
 *
 * <p>The tree has a leaf for each group. Node {@code n} has the children {@code 2n} and {@code 2n + 1}, and holds the least
 * of their values.
 */
final class RestingOffers {
    private static final int ROOT = 1;
    private static final int NO_NODE = 0;
    private static final long NO_TASK = Long.MAX_VALUE;

    private final List<RunQueue> runQueues;
    private final int firstLeaf;
    private final long[] sequences;
    private final double[] positions;

    /** Takes each group's run queue of one priority, in the order of the groups. */
    RestingOffers(List<RunQueue> runQueues) {
        this.runQueues = runQueues;
        this.firstLeaf = Math.max(ROOT, runQueues.size());
        this.sequences = new long[2 * firstLeaf];
        this.positions = new double[2 * firstLeaf];
        clear();
    }

    void clear() {
        Arrays.fill(sequences, NO_TASK);
        Arrays.fill(positions, Double.POSITIVE_INFINITY);
    }

    void add(RunQueue runQueue) {
        set(runQueue.group, runQueue.head().sequence, runQueue.amongPeers.position());
    }

    void remove(GroupState group) {
        set(group, NO_TASK, Double.POSITIVE_INFINITY);
    }

    private void set(GroupState group, long sequence, double position) {
        int node = firstLeaf + group.index;
        while (node >= ROOT && (sequences[node] != sequence || positions[node] != position)) {
            sequences[node] = sequence;
            positions[node] = position;
            sequence = Math.min(sequence, sequences[node ^ 1]);
            position = Math.min(position, positions[node ^ 1]);
            node /= 2;
        }
    }

    List<RunQueue> all() {
        return runQueues.stream()
                .filter(runQueue -> sequences[firstLeaf + runQueue.group.index] != NO_TASK)
                .toList();
    }

    /** Returns the one that has had least among its peers, or null if there is none. */
    @Nullable
    RunQueue furthestBehind() {
        if (sequences[ROOT] == NO_TASK) {
            return null;
        }
        int node = ROOT;
        while (node < firstLeaf) {
            node = positions[2 * node] == positions[node] ? 2 * node : 2 * node + 1;
        }
        return runQueues.get(node - firstLeaf);
    }

    /** Returns the one with the oldest task, of those whose position among their peers is at most this. */
    @Nullable
    RunQueue oldestUpTo(double position) {
        int leaf = search(ROOT, position, NO_NODE);
        return leaf == NO_NODE ? null : runQueues.get(leaf - firstLeaf);
    }

    /** Returns a leaf under the node that is better than the best so far, or else that one. */
    private int search(int node, double position, int best) {
        if (positions[node] > position || sequences[node] >= sequences[best]) {
            return best;
        }
        if (node >= firstLeaf) {
            return node;
        }
        int older = sequences[2 * node] == sequences[node] ? 2 * node : 2 * node + 1;
        return search(older ^ 1, position, search(older, position, best));
    }
}
