/**
 * All that core knows of other libraries' private parts: their fields, their internal types and their classes' names.
 * The classes here only read, write and translate. What to do with that is decided elsewhere.
 *
 * <p>A library may change such parts in any release. So each use has a {@link
 * io.github.rpcresources.spi.Probe}, which looks for its parts once, at startup. If they are not as
 * expected it logs what is lost, the endpoint gives the same as advice, and the use falls back to something safe. A call
 * never looks anything up: it only reads what a probe has found.
 *
 * <p>To add a use, give it a class with a probe, and list that in {@link
 * io.github.rpcresources.compat.internal.Compatibility}. List its types in this module's {@code reflect-config.json},
 * and break it in {@code CompatibilityTest}.
 */
@NullMarked
package io.github.rpcresources.compat.internal;

import org.jspecify.annotations.NullMarked;
