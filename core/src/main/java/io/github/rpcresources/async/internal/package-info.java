/**
 * Follows a call through Reactor and Kotlin coroutines, where the app has them.
 *
 * <p>CPU is billed to whomever a thread is working for, and these libraries move a call's work from thread to thread. So
 * the call's work context is captured where work is handed over, and put in place on the thread that takes it up. For
 * Reactor, {@code ReactorHooks} does that for scheduled tasks, and for the few sources that signal from threads of their
 * own, which {@code SourceKind} picks. Wrapping every operator would cost at every signal. A coroutine carries a {@code
 * CoroutineWorkContext}, which Kotlin tells each time that it resumes or suspends.
 */
@NullMarked
package io.github.rpcresources.async.internal;

import org.jspecify.annotations.NullMarked;
