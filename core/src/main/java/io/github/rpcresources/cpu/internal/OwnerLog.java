package io.github.rpcresources.cpu.internal;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Who each thread was working for, and until when, while a profile is being taken.
 *
 * <p>Each thread appends to a track of its own, and shares no lock. Tracks grow in pages, out of one budget. A thread that
 * finds the budget spent writes nothing more, and its owner is unknown from there on.
 */
public final class OwnerLog {
    /** Stands for work that is billed to nobody. */
    public static final String NOBODY = "";

    private static final int FIRST_PAGE = 8;
    private static final int LARGEST_PAGE = 4096;
    private static final int BYTES_PER_STRETCH = 16;
    private static final int BYTES_PER_PAGE = 256;

    private final LongSupplier nanoClock;
    private final @Nullable String wantedGroup;
    private final AtomicLong bytesLeft;
    private final Map<Long, Track> tracks = new ConcurrentHashMap<>();
    private final Map<Long, String> openStretches = new ConcurrentHashMap<>();

    /** A task's work belongs to the call or scope that pays for it, unless its group is {@code wantedGroup}. */
    public OwnerLog(LongSupplier nanoClock, long maxBytes, @Nullable String wantedGroup) {
        this.nanoClock = nanoClock;
        this.wantedGroup = wantedGroup;
        this.bytesLeft = new AtomicLong(maxBytes);
    }

    public boolean isFull() {
        return bytesLeft.get() < 0;
    }

    /** Called by the thread itself, before its owner changes. */
    void endStretch(Thread thread, @Nullable Account account, @Nullable String group) {
        Track track = tracks.get(thread.getId());
        if (track == null) {
            track = new Track();
            tracks.put(thread.getId(), track);
        }
        track.add(nanoClock.getAsLong(), ownerOf(account, group));
    }

    void noteOpenStretch(Thread thread, @Nullable Account account, @Nullable String group) {
        openStretches.put(thread.getId(), ownerOf(account, group));
    }

    private String ownerOf(@Nullable Account account, @Nullable String group) {
        String payer = account == null || (group != null && group.equals(wantedGroup)) ? null : account.owner();
        return payer != null ? payer : Objects.requireNonNullElse(group, NOBODY);
    }

    /** Returns who a thread was working for at a moment before the log was closed, or null if that is unknown. */
    public @Nullable String ownerAt(long threadId, long nanos) {
        Track track = tracks.get(threadId);
        String owner = track == null ? null : track.ownerAt(nanos);
        if (owner != null || (track != null && track.cutShort)) {
            return owner;
        }
        return openStretches.getOrDefault(threadId, NOBODY);
    }

    private static final class Page {
        final long[] endNanos;
        final String[] owners;
        final @Nullable Page previous;
        final AtomicInteger size = new AtomicInteger();

        Page(int capacity, @Nullable Page previous) {
            this.endNanos = new long[capacity];
            this.owners = new String[capacity];
            this.previous = previous;
        }

        /** Returns the owner of the first stretch here that ends after the moment. */
        @Nullable
        String ownerAt(long nanos) {
            int count = size.get();
            int low = 0;
            for (int high = count; low < high; ) {
                int middle = (low + high) >>> 1;
                if (endNanos[middle] - nanos > 0) {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            return low < count ? owners[low] : null;
        }
    }

    private final class Track {
        private volatile @Nullable Page last;
        volatile boolean cutShort;

        void add(long endNanos, String owner) {
            Page page = last;
            if (page == null || page.size.getPlain() == page.owners.length) {
                int capacity = page == null ? FIRST_PAGE : Math.min(LARGEST_PAGE, 2 * page.owners.length);
                if (cutShort || bytesLeft.addAndGet(-BYTES_PER_PAGE - capacity * (long) BYTES_PER_STRETCH) < 0) {
                    cutShort = true;
                    return;
                }
                page = new Page(capacity, page);
                last = page;
            }
            int index = page.size.getPlain();
            page.endNanos[index] = endNanos;
            page.owners[index] = owner;
            page.size.setRelease(index + 1);
        }

        @Nullable
        String ownerAt(long nanos) {
            String owner = null;
            for (Page page = last; page != null; page = page.previous) {
                owner = Optional.ofNullable(page.ownerAt(nanos)).orElse(owner);
                if (page.size.get() > 0 && page.endNanos[0] - nanos <= 0) {
                    break;
                }
            }
            return owner;
        }
    }
}
