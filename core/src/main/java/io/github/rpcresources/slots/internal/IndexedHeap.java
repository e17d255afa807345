package io.github.rpcresources.slots.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A binary heap whose members know their position, so that one can leave, or move after its key has changed, in
 * logarithmic time. Only {@link #add} allocates, and it changes nothing if that fails. One thread at a time may use it.
 */
final class IndexedHeap<T> {
    private final Comparator<? super T> order;
    private final List<Node<T>> nodes = new ArrayList<>();

    /** A value's membership of one heap. */
    static final class Node<T> {
        private final T value;
        private int index = -1;

        Node(T value) {
            this.value = value;
        }
    }

    IndexedHeap(Comparator<? super T> order) {
        this.order = order;
    }

    boolean isEmpty() {
        return nodes.isEmpty();
    }

    T first() {
        return nodes.get(0).value;
    }

    /** Adds a node, unless it is a member already. */
    void add(Node<T> node) {
        if (node.index < 0) {
            nodes.add(node);
            node.index = nodes.size() - 1;
            reorder(node);
        }
    }

    /** Removes a node, if it is a member. */
    void remove(Node<T> node) {
        if (node.index >= 0) {
            Node<T> last = nodes.get(nodes.size() - 1);
            swap(node, last);
            nodes.remove(node.index);
            node.index = -1;
            reorder(last);
        }
    }

    /** Moves a node to where its key now puts it, if it is a member. */
    void reorder(Node<T> node) {
        if (node.index < 0) {
            return;
        }
        while (node.index > 0 && precedes(node.index, (node.index - 1) / 2)) {
            swap(node, nodes.get((node.index - 1) / 2));
        }
        for (int left = 2 * node.index + 1; left < nodes.size(); left = 2 * node.index + 1) {
            int child = left + 1 < nodes.size() && precedes(left + 1, left) ? left + 1 : left;
            if (!precedes(child, node.index)) {
                return;
            }
            swap(node, nodes.get(child));
        }
    }

    private boolean precedes(int one, int other) {
        return order.compare(nodes.get(one).value, nodes.get(other).value) < 0;
    }

    private void swap(Node<T> one, Node<T> other) {
        int index = one.index;
        one.index = other.index;
        other.index = index;
        nodes.set(one.index, one);
        nodes.set(other.index, other);
    }
}
