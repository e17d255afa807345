package io.github.rpcresources.call.internal;

import org.jspecify.annotations.Nullable;

/**
 * All of a call's state, packed in an int, and the functions that change it. They have no effects of their own:
 * {@link CallLife} acts on the difference between two states.
 *
 * <p>A state is a phase, some flags, an {@link Ending} once there is one, and the number of callbacks that are running. The
 * phase goes from {@code NEW} through {@code WAITING} to {@code ADMITTED} or {@code REJECTED}, and never back. The first
 * ending stands for good.
 */
final class CallState {
    static final int NEW = 0;
    static final int WAITING = 1;
    static final int ADMITTED = 2;

    /** Refused, or closed before it was admitted. */
    static final int REJECTED = 3;

    private static final int PHASE = 3;

    /** The app or the transport has closed the call. */
    static final int CLOSED = 1 << 2;

    /** It has a ticket, which is in the queue or holds a slot. */
    static final int HAS_TICKET = 1 << 3;

    /** It counts as a slot in use with no ticket: it is under no limit, or is an admitted stream whose callback is running. */
    static final int OCCUPYING = 1 << 4;

    /** No more callbacks are expected. */
    private static final int FINISHING = 1 << 5;

    /** It has finished, and its last callback has returned. */
    static final int ENDED = 1 << 6;

    /** The app has closed the call or thrown, or has been given up on. */
    static final int LET_GO = 1 << 7;

    /** It is a stream whose callbacks take {@link StreamTurns}, and so never occupy a slot besides. */
    private static final int PACED = 1 << 8;

    /** Its handler is to get nothing more but the call's end, lest it take a part of a stream for all of it. */
    static final int GIVEN_UP = 1 << 9;

    /** The server has closed it in the app's place, so whatever the app still sends goes nowhere. */
    static final int SHUT_OUT = 1 << 10;

    /** Three bits hold 0, or one more than the ordinal of the ending. */
    private static final int ENDING_SHIFT = 11;

    private static final int ENDING = 7 << ENDING_SHIFT;
    private static final Ending[] ENDINGS = Ending.values();

    private static final int ONE_CALLBACK = 1 << 14;

    enum Event {
        USE_SLOTS,
        ADMIT_UNDER_NO_LIMIT,
        ASK,
        GRANT,
        REFUSE,
        ENTER,
        EXIT,
        SET_ASIDE,
        RETAKE,
        PACE,
        CLOSE,
        LET_GO,
        CLOSE_AND_LET_GO,
        GIVE_UP,
        SHUT_OUT,
        FINISH
    }

    private CallState() {}

    /** Returns the state with this ending, unless it has one already. */
    @SuppressWarnings("EnumOrdinal") // A state never leaves the process.
    static int decide(int state, Ending ending) {
        return has(state, ENDING)
                ? state
                : state | ((ending.ordinal() + 1) << ENDING_SHIFT) | (isStop(ending) ? GIVEN_UP | SHUT_OUT : 0);
    }

    static boolean isStop(@Nullable Ending ending) {
        return ending != null && ending != Ending.APP && ending != Ending.CLIENT;
    }

    static @Nullable Ending ending(int state) {
        return has(state, ENDING) ? ENDINGS[((state & ENDING) >> ENDING_SHIFT) - 1] : null;
    }

    static int next(int state, Event event, SlotUse use) {
        int phase = phase(state);
        boolean stream = use == SlotUse.FIRST_CALLBACK || use == SlotUse.OPENING_ONLY;
        int next = switch (event) {
            case USE_SLOTS -> use == SlotUse.EXEMPT ? withPhase(state, ADMITTED) : state;
            case ADMIT_UNDER_NO_LIMIT ->
                phase == NEW && !isIdle(state) && use != SlotUse.UNTIL_CLOSED
                        ? withPhase(state, ADMITTED) | OCCUPYING
                        : state;
            case ASK -> phase == NEW ? state | WAITING | HAS_TICKET : state;
            case GRANT -> phase == WAITING ? withPhase(state, ADMITTED) : state;
            case REFUSE -> phase == ADMITTED ? state : withPhase(state, REJECTED);
            case ENTER ->
                (state + ONE_CALLBACK)
                        | (stream && phase == ADMITTED && !has(state, HAS_TICKET | PACED) ? OCCUPYING : 0);
            case EXIT -> state - ONE_CALLBACK;
            case SET_ASIDE ->
                phase == ADMITTED && use != SlotUse.UNTIL_CLOSED ? state & ~(HAS_TICKET | OCCUPYING) : state;
            case RETAKE ->
                phase == ADMITTED && use != SlotUse.EXEMPT && !has(state, HAS_TICKET | OCCUPYING)
                        ? state | HAS_TICKET
                        : state;
            case PACE -> state | PACED;
            case CLOSE -> state | CLOSED;
            case LET_GO -> state | LET_GO;
            case CLOSE_AND_LET_GO -> state | CLOSED | LET_GO;
            case GIVE_UP -> state | GIVEN_UP | LET_GO;
            case SHUT_OUT -> state | SHUT_OUT;
            case FINISH -> state | CLOSED | FINISHING;
        };
        if (has(next, CLOSED) && phase(next) != ADMITTED) {
            next = withPhase(next, REJECTED);
        }
        boolean idle = isIdle(next);
        boolean slotIsDue = stream || (has(next, CLOSED) && (use != SlotUse.UNTIL_CLOSED || has(next, LET_GO)));
        if (phase(next) == REJECTED || (idle && phase(next) == ADMITTED && slotIsDue)) {
            next &= ~(HAS_TICKET | OCCUPYING);
        }
        return idle && has(next, FINISHING) ? next | ENDED : next;
    }

    static int phase(int state) {
        return state & PHASE;
    }

    /** Returns whether no callback is running. */
    static boolean isIdle(int state) {
        return state < ONE_CALLBACK;
    }

    static boolean has(int state, int flag) {
        return (state & flag) != 0;
    }

    private static int withPhase(int state, int phase) {
        return (state & ~PHASE) | phase;
    }
}
