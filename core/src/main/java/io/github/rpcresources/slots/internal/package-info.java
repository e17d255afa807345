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
