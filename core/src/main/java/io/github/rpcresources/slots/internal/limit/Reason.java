package io.github.rpcresources.slots.internal.limit;

/** Why an adaptive limit is what it is, in words for an operator. */
enum Reason {
    NO_BOTTLENECK("No bottleneck has been seen, so the limit rises as needed and refuses nothing."),
    NO_FASTER("Calls ran no faster when fewer ran at once, so the limit rises as needed and refuses nothing."),
    UNPROVEN("A test for a bottleneck proved nothing, so the limit rises as needed and refuses nothing."),
    EASED("The bottleneck has eased, so the limit rises as needed and refuses nothing."),
    SUSPECTED("Calls may be slowing each other down. Fewer run at once to test that, and none is refused."),
    RECOVERING("Calls are back at their usual speed. The limit is rising, and refuses nothing."),
    CPU("The CPU is the bottleneck: more calls at once would only slow each other down."),
    RESOURCE("Something that calls wait for is the bottleneck: they ran faster when fewer ran at once."),
    BACKLOG("Calls pile up and take ever longer, while no more of them finish."),
    SURGE("Calls slowed down just as their number multiplied, and more arrive than can wait."),
    DEADLINES("Calls have slowed down so far that they miss their deadlines.");

    private final String words;

    Reason(String words) {
        this.words = words;
    }

    String words() {
        return words;
    }

    /** Returns whether this names a bottleneck that has been seen, which alone justifies a refusal. */
    boolean isBottleneck() {
        return this == CPU || this == RESOURCE || this == BACKLOG || this == SURGE || this == DEADLINES;
    }
}
