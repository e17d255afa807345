package io.github.rpcresources.batching;

import io.github.rpcresources.testing.Transport;
import io.grpc.MethodDescriptor.MethodType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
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
        ServerSender serverSender,
        Ending ending,
        int stopAfter) {

    /** Where the server sends. */
    enum ServerSender {
        OWN_THREADS,
        BOUND_THREADS,
        LAST_CALLBACK
    }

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
     * @param readsOnlyOnceItMust whether it puts off reading until a sender is held, or its peer has sent all
     */
    record Side(List<Send> sends, int requestSize, boolean requestsLate, boolean readsOnlyOnceItMust) {}

    /** Messages that one new thread sends after a pause, perhaps in an explicit batch. */
    record Send(int pauseMillis, boolean explicitBatch, List<Integer> sizes) {}

    static Script random(long seed) {
        return random(new Random(seed), false);
    }

    /** Returns one in which streams also have a burst that is more than all buffers take, and readers may begin late. */
    static Script randomWithBulk(long seed) {
        return random(new Random(seed), true);
    }

    private static Script random(Random random, boolean bulk) {
        MethodType type = pick(
                random,
                MethodType.SERVER_STREAMING,
                MethodType.CLIENT_STREAMING,
                MethodType.BIDI_STREAMING,
                MethodType.BIDI_STREAMING);
        int maxBytes = pick(random, 256, 4096, 16_384);
        Side server = side(random, type.serverSendsOneMessage(), maxBytes, bulk);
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
                side(random, type.clientSendsOneMessage(), maxBytes, bulk),
                server,
                bulk ? pick(random, ServerSender.values()) : ServerSender.OWN_THREADS,
                pick(random, Ending.values()),
                type.serverSendsOneMessage() ? 0 : random.nextInt(responses + 1));
    }

    private static Side side(Random random, boolean oneMessage, int maxBytes, boolean bulk) {
        List<Send> sends = Stream.generate(() -> new Send(
                        random.nextInt(3),
                        random.nextInt(4) == 0,
                        Stream.generate(() -> size(random, maxBytes))
                                .limit(oneMessage ? 1 : pick(random, 0, 1, 5, 60, 700))
                                .toList()))
                .limit(oneMessage ? 1 : random.nextInt(5))
                .collect(Collectors.toCollection(ArrayList::new));
        if (bulk && !oneMessage) {
            int size = pick(random, 2_000, 20_000, 300_000);
            sends.add(
                    random.nextInt(sends.size() + 1),
                    new Send(0, random.nextInt(4) == 0, Collections.nCopies(3_000_000 / size, size)));
        }
        return new Side(sends, pick(random, 1, 1, 3, 1000), random.nextInt(3) == 0, bulk && random.nextInt(3) > 0);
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
