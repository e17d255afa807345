/**
 * Limits how many calls run at once, and decides who waits and who is refused. Not API: anything here may change in any
 * release.
 *
 * <h2>The idea</h2>
 *
 * <p>A <em>slot</em> is the right to run, and a pool has as many as its settings say. A {@code Ticket} is one claim on
 * a slot. It is granted at once, or waits, or is refused, and however it ends, its slot comes back exactly once. A ticket
 * that waits holds no thread: it is told by a callback. Its {@code Workload} stands for its method. That knows how long the
 * method runs, and the {@code MethodLimit}, if any, that caps the method's part of the pool. Under an adaptive
 * limit the pool has no number of its own, and each method has an {@code Allowance} instead. Those two are a ticket's {@code Caps}.
 *
 * <h2>Two ways through</h2>
 *
 * <p>Most of the time a slot is free and nobody waits. {@code DefaultSlotPool} then takes no lock: it changes one atomic
 * word in {@code Occupancy}, and counts the arrival. With no limit set, that is all that ever happens.
 *
 * <p>Otherwise the ticket goes to the {@code QueueController}, where choosing is kept apart from acting:
 *
 * <ul>
 *   <li>{@code WaitQueue} holds each {@code Waiter}, in one {@code WaitLine} for each priority and caps. It chooses
 *       who is served next, and who must make room.
 *   <li>An open stream that is paced asks again for its next messages, with a {@code Turn}. Turns wait in the
 *       {@code TurnQueue}, since the middle of a stream cannot be refused.
 *   <li>{@code ArrivalPolicy} acts on an arrival: a slot, a place in the queue, or a refusal.
 *   <li>{@code WaiterDispatcher} ends waits: with a slot that has come free, or with a refusal.
 * </ul>
 *
 * <p>A queue is for bursts. In lasting overload it would only make every call late, so each line's
 * {@code OverloadDetector} tells the two apart. An overloaded line <em>sheds</em>: it stays short, serves its newest waiters
 * first, and refuses the rest at once.
 *
 * <p>With fair shares on, a line is divided into a lane for each caller, which {@code FairLine} does. {@code FairShares}
 * charges each call, as the {@code CostModel} prices it, to its caller's {@code Share}, and charges fade with time. The
 * <em>lightest</em> caller, who has used least, is served first, and the <em>heaviest</em> is refused first. Under a
 * fixed limit, callers whose calls are long leave the {@code LastSlot} to those whose calls are short.
 *
 * <h2>The queue's rules</h2>
 *
 * <p>Its time scales follow from the max wait. The times given here are for the default of 1 s.
 *
 * <p>A waiter is <em>overdue</em> after a quarter of the max wait. Overdue waiters get one grant in four, oldest first, so
 * low priorities still move while higher ones keep the pool busy. Once the oldest waiter is in the last tenth of its wait,
 * the newest goes first, since the oldest would be served too late.
 *
 * <p>The detector works in <em>intervals</em> of a tenth of the max wait. A line must have stood for a while before it counts as
 * overloaded, but two intervals are enough with fair shares, or if the pool has seen more important calls. The pool then
 * sheds in the manner of CoDel:
 *
 * <ul>
 *   <li>Higher priorities are treated as before, and lower ones are refused unless a slot is free.
 *   <li>The overloaded line keeps as many waiters as there are slots, and at least four. It refuses other arrivals at once.
 *       An RPC is refused even before its request is read, if enough others are waiting or on their way.
 *   <li>Its waiters are refused after a fiftieth of the max wait (20 ms), or after one run time if that is longer.
 * </ul>
 *
 * <h2>Who is refused with fair shares</h2>
 *
 * <ul>
 *   <li>A full queue drops the newest waiter of the heaviest caller.
 *   <li>In an overloaded line each caller keeps as many waiters as there are slots, and all together twice that. Past
 *       that, a lighter caller's arrival takes the place of the heaviest one's waiter.
 *   <li>A caller may keep more waiters if it has used less than those being served, or less than three quarters as much as
 *       the heaviest of them. If it has used less than half as much as they have, it is not shed at all.
 *   <li>On Spring MVC, when the threads for waiters run out, the caller with the most waiters loses one.
 * </ul>
 *
 * <p>Callers whose calls are long wait in a line of their own. They leave the last slot free only if long calls already
 * hold a slot, no shorter call holds one, and a caller with short calls that are at least as important has come lately.
 * The length of a caller's calls is known once one of them has ended while others waited.
 *
 * <p>New names have one share between them. A name gets its own after half a second of CPU, or with its third call or
 * paced message if it has passed the {@code Probation}.
 *
 * <h2>Threads</h2>
 *
 * <p>The monitor of the {@code QueueController} guards both queues, the detectors and the shares. It is one lock because
 * each decision looks at all of them. A ticket's callback may run the app's code, so outcomes are collected under the lock,
 * in a {@code TicketChain}, and announced after it. The queue has no thread. It moves on the thread of whoever arrives or
 * gives a slot back, and on the timer's while anybody waits.
 *
 * <p>The two ways meet in {@code Occupancy}, which counts holders and waiters in the same word. So a slot that is given back
 * without the lock can never miss a waiter that has just joined.
 */
@NullMarked
package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.NullMarked;
