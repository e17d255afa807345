package io.github.rpcresources.policy.internal;

import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes up labels for entries that advice or the page suggests. */
public final class Labels {
    private Labels() {}

    /** Returns the letters and digits of a text, which are all that Spring tells labels apart by. */
    public static String plain(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    /** Returns the label that is wanted, with a number after it if it is taken. */
    public static String free(String wanted, Collection<String> taken) {
        Set<String> plainTaken = taken.stream().map(Labels::plain).collect(Collectors.toSet());
        String label = wanted;
        for (int number = 2; plainTaken.contains(plain(label)); number++) {
            label = wanted + "-" + number;
        }
        return label;
    }
}
