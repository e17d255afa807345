package io.github.rpcresources.spi.settings;

/**
 * The cap that an entry under {@code methods} or {@code routes} puts on its calls.
 *
 * @param key the property that sets it, such as {@code routes.reports.limit}. An entry made in Java has no label, so its
 *     match stands there, in brackets
 */
public record SlotLimit(String key, int slots) {}
