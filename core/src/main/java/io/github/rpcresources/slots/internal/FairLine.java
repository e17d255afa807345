package io.github.rpcresources.slots.internal;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A line of tickets in order of arrival, divided into one lane for each {@link Share}. With fair shares off it has one
 * lane. Every operation takes logarithmic time at most, and leaving needs no memory. Guarded by the
 * {@link QueueController}.
 */
class FairLine<T extends FairLine.Element> {
    static final Comparator<Element> BY_ARRIVAL = Comparator.comparingLong(Element::number);

    private static final Comparator<Lane<?>> BY_USAGE = (a, b) -> Share.LIGHTEST_FIRST.compare(a.share, b.share);
    private static final Comparator<Lane<?>> LIGHTEST_FIRST = BY_USAGE.thenComparingLong(lane -> lane.openedBy);
    private static final Comparator<Lane<?>> HEAVIEST_FIRST =
            BY_USAGE.thenComparingInt(Lane::size).reversed();

    private final TreeSet<T> elements = new TreeSet<>(BY_ARRIVAL);
    private final Map<Share, Lane<T>> lanes = new HashMap<>();
    private final IndexedHeap<Lane<T>> lightestFirst = new IndexedHeap<>(LIGHTEST_FIRST);
    private final IndexedHeap<Lane<T>> heaviestFirst = new IndexedHeap<>(HEAVIEST_FIRST);
    private long bytes;

    /** A ticket's place in a line. */
    interface Element {
        Ticket ticket();

        /** Returns its position in the order of arrival. */
        long number();
    }

    /** One share's elements. A lane exists only while it has some. */
    static final class Lane<T extends Element> {
        private final FairLine<T> line;
        private final Share share;
        private final long openedBy;
        private final TreeSet<T> elements = new TreeSet<>(BY_ARRIVAL);
        private final IndexedHeap.Node<Lane<T>> amongLightest = new IndexedHeap.Node<>(this);
        private final IndexedHeap.Node<Lane<T>> amongHeaviest = new IndexedHeap.Node<>(this);
        private long bytes;

        private Lane(FairLine<T> line, T first) {
            this.line = line;
            this.share = first.ticket().share();
            this.openedBy = first.number();
        }

        Share share() {
            return share;
        }

        int size() {
            return elements.size();
        }

        long bytes() {
            return bytes;
        }

        T oldest() {
            return elements.first();
        }

        T newest() {
            return elements.last();
        }

        void reorder() {
            line.lightestFirst.reorder(amongLightest);
            line.heaviestFirst.reorder(amongHeaviest);
        }
    }

    final boolean isEmpty() {
        return elements.isEmpty();
    }

    final int size() {
        return elements.size();
    }

    final int sizeOf(Share share) {
        Lane<T> lane = lanes.get(share);
        return lane == null ? 0 : lane.size();
    }

    final long bytes() {
        return bytes;
    }

    final T oldest() {
        return elements.first();
    }

    final Lane<T> lightest() {
        return lightestFirst.first();
    }

    /** Returns the lane whose caller has used most. Among equals that is the longest. */
    final Lane<T> heaviest() {
        return heaviestFirst.first();
    }

    /** Returns the heaviest lane, if it would still be heavier than the share's own once that had one more element. */
    final @Nullable Lane<T> heavierThan(Share share) {
        if (isEmpty()) {
            return null;
        }
        Lane<T> heaviest = heaviest();
        boolean heavier = share.isLighterThan(heaviest.share)
                || (!heaviest.share.isLighterThan(share) && heaviest.size() > sizeOf(share) + 1);
        return heavier ? heaviest : null;
    }

    /** Adds the element wholly or, if the heap is full, not at all. */
    final void add(T element) {
        Lane<T> known = lanes.get(element.ticket().share());
        Lane<T> lane = known != null ? known : new Lane<>(this, element);
        lane.bytes += element.ticket().heldBytes();
        bytes += element.ticket().heldBytes();
        try {
            elements.add(element);
            lane.elements.add(element);
            if (known == null) {
                lanes.put(lane.share, lane);
                lane.share.enter(lane);
                lightestFirst.add(lane.amongLightest);
                heaviestFirst.add(lane.amongHeaviest);
            }
        } catch (OutOfMemoryError e) {
            remove(element, lane);
            throw e;
        }
        heaviestFirst.reorder(lane.amongHeaviest);
    }

    final void remove(T element) {
        Lane<T> lane = lanes.get(element.ticket().share());
        if (lane != null) {
            remove(element, lane);
        }
    }

    private void remove(T element, Lane<T> lane) {
        elements.remove(element);
        lane.elements.remove(element);
        lane.bytes -= element.ticket().heldBytes();
        bytes -= element.ticket().heldBytes();
        if (lane.elements.isEmpty()) {
            lightestFirst.remove(lane.amongLightest);
            heaviestFirst.remove(lane.amongHeaviest);
            lane.share.leave(lane);
            lanes.remove(lane.share);
        } else {
            heaviestFirst.reorder(lane.amongHeaviest);
        }
    }
}
