/**
 * The executor's engine. Not API: anything here may change in any release.
 *
 * <p>{@code SchedulingPolicy} decides what runs, and knows neither threads nor clocks of its own. {@code Dispatcher} holds the
 * one lock, and carries those decisions out on threads.
 */
@NullMarked
package io.github.rpcresources.executor.internal;

import org.jspecify.annotations.NullMarked;
