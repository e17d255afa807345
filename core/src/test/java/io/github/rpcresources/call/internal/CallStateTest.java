package io.github.rpcresources.call.internal;

import static io.github.rpcresources.call.internal.CallState.ADMITTED;
import static io.github.rpcresources.call.internal.CallState.CLOSED;
import static io.github.rpcresources.call.internal.CallState.ENDED;
import static io.github.rpcresources.call.internal.CallState.Event.ASK;
import static io.github.rpcresources.call.internal.CallState.Event.CLOSE;
import static io.github.rpcresources.call.internal.CallState.Event.ENTER;
import static io.github.rpcresources.call.internal.CallState.Event.EXIT;
import static io.github.rpcresources.call.internal.CallState.Event.GRANT;
import static io.github.rpcresources.call.internal.CallState.Event.REFUSE;
import static io.github.rpcresources.call.internal.CallState.HAS_TICKET;
import static io.github.rpcresources.call.internal.CallState.NEW;
import static io.github.rpcresources.call.internal.CallState.OCCUPYING;
import static io.github.rpcresources.call.internal.CallState.REJECTED;
import static io.github.rpcresources.call.internal.CallState.has;
import static io.github.rpcresources.call.internal.CallState.phase;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.call.internal.CallState.Event;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** It also covers {@link Ending}. */
class CallStateTest {
    private static int initial(SlotUse use) {
        return CallState.next(NEW, Event.USE_SLOTS, use);
    }

    private static int after(SlotUse use, Event... events) {
        int state = initial(use);
        for (Event event : events) {
            state = CallState.next(state, event, use);
        }
        return state;
    }

    @Test
    void aUnaryCallKeepsItsSlotUntilItHasClosedAndNoCallbackRuns() {
        assertThat(after(SlotUse.WHOLE_CALL, ENTER, ASK, GRANT, EXIT) & HAS_TICKET)
                .isNotZero();
        assertThat(after(SlotUse.WHOLE_CALL, ENTER, ASK, GRANT, CLOSE) & HAS_TICKET)
                .isNotZero();
        assertThat(after(SlotUse.WHOLE_CALL, ENTER, ASK, GRANT, CLOSE, EXIT) & HAS_TICKET)
                .isZero();
        assertThat(after(SlotUse.WHOLE_CALL, ENTER, ASK, GRANT, EXIT, CLOSE) & HAS_TICKET)
                .isZero();
    }

    @Test
    void aStreamKeepsItsSlotForOneCallbackAndThenOccupiesOneForEach() {
        int slot = HAS_TICKET | OCCUPYING;

        assertThat(after(SlotUse.FIRST_CALLBACK, ENTER, ASK, EXIT, ENTER, GRANT, ENTER, EXIT) & slot)
                .isEqualTo(HAS_TICKET);
        assertThat(after(SlotUse.FIRST_CALLBACK, ENTER, ASK, GRANT, EXIT) & slot)
                .isZero();
        assertThat(after(SlotUse.FIRST_CALLBACK, ENTER, ASK, GRANT, EXIT, ENTER) & slot)
                .isEqualTo(OCCUPYING);
    }

    @Test
    void aCallUnderNoLimitCountsAsInUseForAsLongAsATicketWouldHaveLasted() {
        for (SlotUse use : List.of(SlotUse.WHOLE_CALL, SlotUse.FIRST_CALLBACK, SlotUse.OPENING_ONLY)) {
            var random = new Random(24);
            for (int life = 0; life < 200; life++) {
                int withTicket = after(use, ENTER, ASK, GRANT);
                int without = after(use, ENTER, Event.ADMIT_UNDER_NO_LIMIT);
                for (int step = 0; step < 8; step++) {
                    assertThat(has(without, OCCUPYING)).isEqualTo(has(withTicket, HAS_TICKET | OCCUPYING));
                    Event event = List.of(ENTER, EXIT, EXIT, CLOSE, ASK).get(random.nextInt(5));
                    if (event != EXIT || !CallState.isIdle(without)) {
                        withTicket = CallState.next(withTicket, event, use);
                        without = CallState.next(without, event, use);
                    }
                }
            }
        }
    }

    @Test
    void aSlotThatIsRetakenGoesBackWhenTheFirstWouldHave() {
        int slot = HAS_TICKET | OCCUPYING;

        assertThat(after(SlotUse.FIRST_CALLBACK, ENTER, ASK, GRANT, Event.SET_ASIDE) & slot)
                .isZero();
        assertThat(after(SlotUse.FIRST_CALLBACK, ENTER, ASK, GRANT, Event.SET_ASIDE, Event.RETAKE) & slot)
                .isEqualTo(HAS_TICKET);
        assertThat(after(SlotUse.FIRST_CALLBACK, ENTER, ASK, GRANT, Event.SET_ASIDE, Event.RETAKE, EXIT) & slot)
                .isZero();
        assertThat(after(SlotUse.UNTIL_CLOSED, ENTER, ASK, GRANT, Event.SET_ASIDE) & slot)
                .isEqualTo(HAS_TICKET);
    }

    @Test
    void outsideACallbackOnlyATicketAdmitsACall() {
        assertThat(phase(after(SlotUse.WHOLE_CALL, Event.ADMIT_UNDER_NO_LIMIT))).isEqualTo(NEW);
    }

    @Test
    void aWaiterThatClosesLeavesAtOnceAndIgnoresItsGrant() {
        int state = after(SlotUse.WHOLE_CALL, ENTER, ASK, CLOSE, GRANT);

        assertThat(phase(state)).isEqualTo(REJECTED);
        assertThat(state & HAS_TICKET).isZero();
    }

    @Test
    void anExemptCallIsAdmittedAndTouchesNoSlot() {
        int state = after(SlotUse.EXEMPT, ENTER, ASK, REFUSE);

        assertThat(phase(state)).isEqualTo(ADMITTED);
        assertThat(state & (HAS_TICKET | OCCUPYING)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void theFirstEndingStandsThroughAllThatFollows(Ending first) {
        int state = CallState.decide(after(SlotUse.WHOLE_CALL, ENTER, ENTER, ASK, GRANT), first);
        assertThat(has(state, CallState.SHUT_OUT)).isEqualTo(first != Ending.APP && first != Ending.CLIENT);

        for (Ending later : Ending.values()) {
            assertThat(CallState.decide(state, later)).isEqualTo(state);
        }
        for (Event event : Event.values()) {
            state = CallState.next(state, event, SlotUse.WHOLE_CALL);
            assertThat(CallState.ending(state)).isEqualTo(first);
        }
    }

    /** Walks every state that any order of events can reach, with up to three callbacks at once. */
    @ParameterizedTest
    @EnumSource
    void noOrderOfEventsLeaksASlotOrEndsACallEarly(SlotUse use) {
        record Reached(int state, int callbacks) {}
        Set<Reached> seen = new HashSet<>(Set.of(new Reached(initial(use), 0)));
        Deque<Reached> unexplored = new ArrayDeque<>(seen);

        while (!unexplored.isEmpty()) {
            Reached from = unexplored.remove();
            for (Event event : Event.values()) {
                int callbacks = from.callbacks + (event == ENTER ? 1 : event == EXIT ? -1 : 0);
                if (callbacks >= 0 && callbacks <= 3) {
                    var to = new Reached(CallState.next(from.state, event, use), callbacks);
                    check(from.state, event, to.state, callbacks, use);
                    if (seen.add(to)) {
                        unexplored.add(to);
                    }
                }
            }
        }

        assertThat(seen).anyMatch(reached -> has(reached.state, ENDED));
    }

    private static void check(int before, Event event, int after, int callbacks, SlotUse use) {
        int over = use == SlotUse.UNTIL_CLOSED ? CallState.LET_GO | CLOSED : CLOSED;
        int gained = after & ~before;
        assertThat(has(gained, HAS_TICKET) && phase(before) != NEW && event != Event.RETAKE)
                .as("a second ticket")
                .isFalse();
        assertThat(phase(before) >= ADMITTED && phase(after) != phase(before))
                .as("a changed decision")
                .isFalse();
        assertThat(has(after, HAS_TICKET) && has(after, OCCUPYING))
                .as("two slots")
                .isFalse();
        assertThat(callbacks == 0 && use != SlotUse.WHOLE_CALL && has(after, OCCUPYING))
                .as("an idle stream in use")
                .isFalse();
        assertThat(callbacks == 0 && (after & over) == over && has(after, HAS_TICKET | OCCUPYING))
                .as("a leak")
                .isFalse();
        assertThat(callbacks > 0
                        && event != Event.SET_ASIDE
                        && phase(after) == ADMITTED
                        && has(before & ~after, HAS_TICKET | OCCUPYING))
                .as("a handler that lost its slot")
                .isFalse();
        assertThat(has(gained, ENDED) && callbacks > 0)
                .as("an end during a callback")
                .isFalse();
        assertThat(has(before & ~after, ENDED | CLOSED))
                .as("a call that came back")
                .isFalse();
    }
}
