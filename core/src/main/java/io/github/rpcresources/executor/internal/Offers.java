package io.github.rpcresources.executor.internal;

import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.List;

/**
 * The run queues whose next task may run. Guarded by the executor's lock.
 *
 * <p>A review asks only the groups on the {@link Watchlist}. What the others offered when they came to rest still holds,
 * until {@link Throttles} says that time may have changed it. Then all are asked, and so they are after a review that an
 * {@code Error} cut short.
 */
final class Offers {
    private static final List<Priority> PRIORITIES = List.of(Priority.values());

    /**
     * The watched groups' offers, and of each priority the resting one that is furthest behind. That one speaks for all that
     * rest, since only their age and their standing tell them apart.
     */
    final List<RunQueue> shortlist = new ArrayList<>();

    private final List<RestingOffers> resting = new ArrayList<>();
    private final Watchlist watchlist;
    private final Throttles throttles;
    private boolean valid;

    Offers(List<GroupState> groups, Watchlist watchlist, Throttles throttles) {
        this.watchlist = watchlist;
        this.throttles = throttles;
        for (Priority priority : PRIORITIES) {
            resting.add(new RestingOffers(
                    groups.stream().map(group -> group.runQueue(priority)).toList()));
        }
    }

    RestingOffers resting(Priority priority) {
        return resting.get(PRIORITIES.indexOf(priority));
    }

    /** Makes the next review ask every group. */
    void invalidate() {
        valid = false;
    }

    /** Works out which run queues may run, and why the others may not. {@code standingIn} says that a task is blocked. */
    void review(boolean standingIn, long now) {
        boolean wasValid = valid;
        valid = false;
        if (!wasValid || !throttles.continueRound(now)) {
            throttles.beginRound(now);
            resting.forEach(RestingOffers::clear);
            watchlist.addAll();
        }
        shortlist.clear();
        for (GroupState group : watchlist) {
            ask(group, standingIn, now);
        }
        for (RestingOffers ofOnePriority : resting) {
            RunQueue speaker = ofOnePriority.furthestBehind();
            if (speaker != null) {
                shortlist.add(speaker);
            }
        }
        valid = true;
    }

    private void ask(GroupState group, boolean standingIn, long now) {
        for (RestingOffers ofOnePriority : resting) {
            ofOnePriority.remove(group);
        }
        int others = shortlist.size();
        group.offer(shortlist, throttles, standingIn, now);
        if (group.mayRest()) {
            watchlist.remove(group);
            while (shortlist.size() > others) {
                RunQueue offer = shortlist.remove(shortlist.size() - 1);
                resting(offer.priority).add(offer);
            }
        }
    }

    /** Notes that a limit keeps every offer from running, until the next review. */
    void holdAll(ThrottleReason reason, long now) {
        shortlist.forEach(offer -> hold(offer.group, reason, now));
        resting.forEach(ofOnePriority -> ofOnePriority.all().forEach(offer -> hold(offer.group, reason, now)));
    }

    private void hold(GroupState group, ThrottleReason reason, long now) {
        watchlist.add(group);
        group.stats.hold(reason, now);
    }
}
