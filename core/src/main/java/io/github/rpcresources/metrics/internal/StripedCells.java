package io.github.rpcresources.metrics.internal;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Cells that writers claim one at a time, so that they need only plain stores and never wait for each other.
 *
 * <p>One compare-and-set claims a cell. A writer that finds its cell busy moves to another for good, so threads that
 * run side by side soon settle on different cells. Cells are made only when writers collide, and belong to no thread:
 * memory follows the number of cores, however many threads come and go.
 */
public final class StripedCells<C extends StripedCells.Cell> {
    private static final int MAX_CELLS =
            Math.min(64, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4);

    /** Where each thread looks first, by thread id. Races and shared entries cost speed only. */
    private static final int[] PROBES = new int[1024];

    private final Supplier<C> factory;
    private volatile Cell[] cells;

    public StripedCells(Supplier<C> factory) {
        this.factory = factory;
        this.cells = new Cell[] {factory.get()};
    }

    /** Returns a cell that is the caller's alone until it calls {@link Cell#release}. */
    @SuppressWarnings("unchecked") // Every cell comes from the factory.
    public C claim() {
        int thread = (int) Thread.currentThread().getId() & (PROBES.length - 1);
        Cell[] current = cells;
        Cell cell = current[PROBES[thread] & (current.length - 1)];
        return (C) (cell.tryClaim() ? cell : claimAnother(thread));
    }

    private Cell claimAnother(int thread) {
        for (int attempt = 1; ; attempt++) {
            Cell[] current = cells;
            if (attempt >= current.length) {
                growOrYield(current);
                current = cells;
            }
            Cell cell = current[++PROBES[thread] & (current.length - 1)];
            if (cell.tryClaim()) {
                return cell;
            }
        }
    }

    private void growOrYield(Cell[] current) {
        if (current.length == MAX_CELLS) {
            letHolderRun();
        } else {
            grow(current);
        }
    }

    private synchronized void grow(Cell[] current) {
        if (cells == current) {
            Cell[] grown = Arrays.copyOf(current, current.length * 2);
            for (int i = current.length; i < grown.length; i++) {
                grown[i] = factory.get();
            }
            cells = grown;
        }
    }

    /** Shows each cell to a reader, claimed, so that the reader sees whole writes only. */
    @SuppressWarnings("unchecked") // Every cell comes from the factory.
    public void forEach(Consumer<C> reader) {
        for (Cell cell : cells) {
            while (!cell.tryClaim()) {
                letHolderRun();
            }
            try {
                reader.accept((C) cell);
            } finally {
                cell.release();
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // A claim lasts nanoseconds, unless its holder has lost its core.
    private static void letHolderRun() {
        Thread.yield();
    }

    /** Keeps a cell off the cache line of whatever lies before it, which after a collection is often its neighbour. */
    @SuppressWarnings("unused")
    abstract static class Padding {
        private int p0;
        private long p1, p2, p3, p4, p5, p6, p7;
    }

    /** State that one thread at a time may touch. */
    public abstract static class Cell extends Padding {
        private static final AtomicIntegerFieldUpdater<Cell> CLAIMED =
                AtomicIntegerFieldUpdater.newUpdater(Cell.class, "claimed");

        private volatile int claimed;

        private boolean tryClaim() {
            return claimed == 0 && CLAIMED.compareAndSet(this, 0, 1);
        }

        /** Gives the cell back, and publishes what was written to it. */
        public final void release() {
            CLAIMED.lazySet(this, 0);
        }
    }
}
