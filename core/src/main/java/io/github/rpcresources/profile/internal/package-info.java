/** Samples stacks with the JDK's Flight Recorder, and gives each to the owner that its thread was working for. */
@NullMarked
package io.github.rpcresources.profile.internal;

import org.jspecify.annotations.NullMarked;
