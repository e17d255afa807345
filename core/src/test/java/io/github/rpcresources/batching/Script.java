package io.github.rpcresources.batching;

import io.github.rpcresources.testing.Transport;
import io.grpc.MethodDescriptor.MethodType;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A random conversation whose outcome does not depend on timing.
 *
 * @param stopAfter for a cancel, how many responses the client takes first
 */
record Script(
        MethodType type,
        Transport transport,
        boolean directServer,
        boolean directClient,
        boolean slotLimit,
        int maxBytes,
        int readAheadBytes,
        Side client,
        Side server,
        Ending ending,
        int stopAfter) {

    enum Ending {
        OK,
        ERROR,
        CANCEL
    }

    /**
     * What one side sends, and how it reads.
     *
     * @param requestSize how many messages it requests at a time
     * @param requestsLate whether it requests from another thread, rather than inside the callback
     */
    record Side(List<Send> sends, int requestSize, boolean requestsLate) {}

    /** Messages that one new thread sends after a pause, perhaps in an explicit batch. */
    record Send(int pauseMillis, boolean explicitBatch, List<Integer> sizes) {}

    static Script random(long seed) {
        Random random = new Random(seed);
        MethodType type = pick(
                random,
                MethodType.SERVER_STREAMING,
                MethodType.CLIENT_STREAMING,
                MethodType.BIDI_STREAMING,
                MethodType.BIDI_STREAMING);
        int maxBytes = pick(random, 256, 4096, 16_384);
        Side server = side(random, type.serverSendsOneMessage(), maxBytes);
        int responses =
                server.sends.stream().mapToInt(send -> send.sizes.size()).sum();
        return new Script(
                type,
                pick(random, Transport.NETTY, Transport.SHADED),
                random.nextInt(4) == 0,
                random.nextInt(4) == 0,
                random.nextBoolean(),
                maxBytes,
                pick(random, 0, 1, 1000, 262_144, 262_144),
                side(random, type.clientSendsOneMessage(), maxBytes),
                server,
                pick(random, Ending.values()),
                type.serverSendsOneMessage() ? 0 : random.nextInt(responses + 1));
    }

    private static Side side(Random random, boolean oneMessage, int maxBytes) {
        List<Send> sends = Stream.generate(() -> new Send(
                        random.nextInt(3),
                        random.nextInt(4) == 0,
                        Stream.generate(() -> size(random, maxBytes))
                                .limit(oneMessage ? 1 : pick(random, 0, 1, 5, 60, 700))
                                .toList()))
                .limit(oneMessage ? 1 : random.nextInt(5))
                .toList();
        return new Side(sends, pick(random, 1, 1, 3, 1000), random.nextInt(3) == 0);
    }

    private static int size(Random random, int maxBytes) {
        return switch (random.nextInt(50)) {
            case 0, 1, 2 -> 0;
            case 3 -> maxBytes / 2 - 1 + random.nextInt(3);
            case 4 -> random.nextInt(40_000);
            default -> random.nextInt(100);
        };
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
