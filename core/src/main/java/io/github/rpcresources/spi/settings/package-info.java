/**
 * Every setting: what it is called, what it may be, and the value that it has.
 *
 * <p>A setting is declared once, as a {@link io.github.rpcresources.spi.settings.Key}, with its type, default, check and
 * description, and whether it may change while the app runs. The keys that begin alike make a {@link
 * io.github.rpcresources.spi.settings.Section}. Spring's properties, overrides, the IDE's metadata and the manual's tables
 * are all worked out from the sections, so none of them has a list of its own.
 *
 * <p>There are two ways to give a key a value. The Java options set one that has its type already, and an adapter writes
 * the text that a person typed. Both meet the key's one check, so a value is judged alike in code, in a file and in an
 * override.
 *
 * <p>The result is a {@link io.github.rpcresources.spi.settings.Settings}, which is immutable and is swapped whole. Each part of
 * the engine copies its values from that into a record, so that a call reads plain fields. A part's keys, its record and its
 * Java options are in one file in the part's {@code internal} package, such as {@code PoolSettings}. The keys that another
 * module reads are in {@link io.github.rpcresources.spi.settings.StarterKeys}.
 */
@NullMarked
package io.github.rpcresources.spi.settings;

import org.jspecify.annotations.NullMarked;
