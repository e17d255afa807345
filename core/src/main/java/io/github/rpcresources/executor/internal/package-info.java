/**
 * Runs the app's background tasks by priority, and within limits on CPU, allocation and memory. Not API: anything here may
 * change in any release.
 *
 * <h2>The idea</h2>
 *
 * <p>A thread cannot be stopped from outside, so the executor has just one lever: which task it lets run next. It measures
 * what each task has used, charges that to the task's limits afterwards, and chooses no task whose limits are in debt. A
 * long task gives the executor that choice again whenever it <em>checks in</em>, which a checkpoint does about once a
 * millisecond. The time from being chosen to checking in or ending is a <em>turn</em>. There are only so many
 * <em>places</em> for running tasks, as many as the setting {@code threads}. There may be more threads than places, since
 * a task that is paused at a checkpoint, or that waits, keeps its thread and frees its place.
 *
 * <h2>The way of a task</h2>
 *
 * <ol>
 *   <li>The app submits it to a {@code GroupExecutor}. It becomes a {@code Task} in a {@code RunQueue}, of which each
 *       group has one for each priority.
 *   <li>{@code SchedulingPolicy} chooses. Each group's {@code GroupState} offers the run queues that have room under its
 *       limits, and that {@code Throttles} does not hold back. {@code WeightedFairShare} says which of the offers are due.
 *       The most important of those wins, and among equals the oldest. A group with no task under way rests, and
 *       {@code Offers} remembers what it offered, so a choice costs little more among a thousand groups than in one.
 *   <li>{@code Dispatcher} hands the task to a {@code Worker}, which runs one turn and reports back.
 *   <li>{@code TaskCharges} charges the turn to each {@code RateBudget} that applies, and the policy chooses again.
 * </ol>
 *
 * <h2>Tasks that wait</h2>
 *
 * <p>If every running task waits for a queued one, a plain thread pool hangs. Here such a task frees its place, and joins
 * the {@code WaitingTasks}. It gets there in one of two ways:
 *
 * <ul>
 *   <li>It says what it waits for, through one of our futures or {@code Tasks.await}. That is a {@code KnownWait}.
 *       {@code WaitGraph} then starts what it needs, even past a limit if nothing else could end the wait.
 *   <li>{@code WorkerWatch} sees that its thread has stopped. Nobody knows why, so no limit is passed for it, and
 *       {@code StandIns} decides how fast other tasks may start in the places of such blocked ones.
 * </ul>
 *
 * <p>A task that submitted others and then parks counts as blocked at first sight. Those tasks go ahead of their queue, so
 * a thousand queued parents need few threads. After a task has ended before its submissions, the oldest task goes next.
 * If an unfinished task may be blocked on those submissions, that starts only with the 17th link of a chain, and lets one
 * task through at a time.
 *
 * <p>A waiter never runs the task that it waits for. That would save a thread, but the task would inherit the waiter's
 * locks, transaction and thread-locals.
 *
 * <h2>Priorities and limits</h2>
 *
 * <p>Each priority has twice the weight of the next. For each unit of weight, a priority may use 10 ms of CPU before a lower
 * one that is waiting gets a turn. So under an endless supply of critical tasks, a background task starts after 160 ms of
 * their CPU, plus the turn under way. If they only block, it starts after 2.6 s. A priority waits longer if it already
 * holds its share of the workers, or has had more than its share of CPU. Groups of equal priority are served in order of
 * arrival until one is 50 ms of CPU ahead, and so get equal CPU over time.
 *
 * <p>A task that never checks in cannot be paused, so its group pays the debt afterwards by waiting. A group starts at
 * most {@code threads} tasks of each priority, which bounds the threads that paused tasks keep. When no worker has checked
 * in for 100 ms, paused tasks that are within their limits run beside them.
 *
 * <p>A task that is submitted after its call was stopped is not stopped. It may be another call's, woken by this one's
 * clean-up.
 *
 * <h2>Threads</h2>
 *
 * <p>One lock, {@code SchedulingPolicy.lock}, guards the policy and all that it owns, the tasks and the list of workers. A
 * choice looks at every group and limit together, so finer locks would all have to be taken anyway. The app's code never
 * runs under it: futures are asked, completed and cancelled outside. The policy starts no thread and is told the time, so
 * tests drive it step by step, and the {@code Dispatcher} carries its decisions out on real threads.
 *
 * <p>Any call may meet a full heap or a full stack, and an accepted task must still run exactly once. So each change does
 * whatever can fail first, and ends in {@code TaskStates.move}, which cannot fail halfway.
 */
@NullMarked
package io.github.rpcresources.executor.internal;

import org.jspecify.annotations.NullMarked;
