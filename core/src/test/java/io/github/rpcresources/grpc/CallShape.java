package io.github.rpcresources.grpc;

import io.github.rpcresources.testing.Transport;
import io.grpc.MethodDescriptor.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One call and the app that serves it, drawn at random from those whose outcome on a stock server is free of races.
 *
 * @param executorIsNamed whether the wiring is told the server's executor, where the app has one
 * @param interceptors outermost first
 * @param beforeAdmission how many of the interceptors come before admission
 * @param requests may be two for a method that takes one
 */
record CallShape(
        long seed,
        MethodType type,
        Transport transport,
        Threading threading,
        boolean executorIsNamed,
        List<Interceptor> interceptors,
        int beforeAdmission,
        Handler handler,
        Step throwsIn,
        int requests,
        boolean hasDeadline,
        boolean batching,
        boolean paced) {

    enum Threading {
        DEFAULT,
        FIXED,
        COPIES_THREAD_LOCALS,
        CALL_EXECUTOR,
        DIRECT
    }

    enum Interceptor {
        SETS_CONTEXT,
        SETS_THREAD_LOCAL,
        MAPS_EXCEPTIONS,
        /** Wipes each request as soon as a stub's handler would be done with it. */
        OWNS_THE_REQUEST,
        /** Starts the call on another thread, and holds up the first callback until that is done. */
        AUTHENTICATES_ELSEWHERE,
        /** Starts the call on another thread, and passes every callback to that thread too. */
        STAYS_ELSEWHERE,
        READS_BEFORE_STARTING;

        boolean startsLate() {
            return this == AUTHENTICATES_ELSEWHERE || this == STAYS_ELSEWHERE || this == READS_BEFORE_STARTING;
        }
    }

    enum Handler {
        ANSWERS,
        ANSWERS_LATER,
        WORKS_ON_AFTER_CLOSING,
        IS_CANCELLED,
        THROWS_EXCEPTION,
        THROWS_ERROR
    }

    enum Step {
        NONE,
        START,
        MESSAGE,
        HALF_CLOSE
    }

    static CallShape random(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        MethodType type = oneOf(
                random,
                MethodType.UNARY,
                MethodType.SERVER_STREAMING,
                MethodType.CLIENT_STREAMING,
                MethodType.BIDI_STREAMING);
        Threading threading = oneOf(random, Threading.values());
        Handler handler = oneOf(random, Handler.values());
        List<Interceptor> interceptors = interceptors(random, threading);
        Step throwsIn = handler == Handler.THROWS_EXCEPTION || handler == Handler.THROWS_ERROR
                ? throwingStep(random, type, interceptors)
                : Step.NONE;
        int requests = type.clientSendsOneMessage() ? oneOf(random, 1, 1, 1, 2) : oneOf(random, 0, 1, 3, 20);
        return new CallShape(
                seed,
                type,
                oneOf(random, Transport.NETTY, Transport.IN_PROCESS),
                threading,
                random.nextBoolean(),
                interceptors,
                random.nextBoolean() ? interceptors.size() : random.nextInt(interceptors.size() + 1),
                handler,
                throwsIn,
                throwsIn == Step.MESSAGE ? 1 : requests,
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextBoolean());
    }

    private static List<Interceptor> interceptors(SplittableRandom random, Threading threading) {
        List<Interceptor> chosen = new ArrayList<>();
        for (Interceptor each : Interceptor.values()) {
            boolean fits = switch (each) {
                case AUTHENTICATES_ELSEWHERE -> threading != Threading.DIRECT;
                case STAYS_ELSEWHERE -> !chosen.contains(Interceptor.OWNS_THE_REQUEST);
                default -> true;
            };
            boolean drawn = each.startsLate()
                    ? random.nextInt(5) == 0 && chosen.stream().noneMatch(Interceptor::startsLate)
                    : random.nextBoolean();
            if (fits && drawn) {
                chosen.add(random.nextInt(chosen.size() + 1), each);
            }
        }
        return List.copyOf(chosen);
    }

    private static Step throwingStep(SplittableRandom random, MethodType type, List<Interceptor> interceptors) {
        if (type.clientSendsOneMessage()) {
            return Step.HALF_CLOSE;
        }
        return interceptors.stream().anyMatch(Interceptor::startsLate)
                ? oneOf(random, Step.MESSAGE, Step.HALF_CLOSE)
                : oneOf(random, Step.START, Step.MESSAGE, Step.HALF_CLOSE);
    }

    @SafeVarargs
    private static <T> T oneOf(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    boolean has(Interceptor interceptor) {
        return interceptors.contains(interceptor);
    }

    /** If such a call waits, what the interceptor has read can reach the handler only inside a later callback. */
    boolean readsBeforeAdmission() {
        return interceptors.subList(0, beforeAdmission).contains(Interceptor.READS_BEFORE_STARTING);
    }

    boolean isDirect() {
        return threading == Threading.DIRECT;
    }

    /** grpc-java logs what a start throws, and all that is thrown under a direct executor. */
    boolean endsInAnUncaughtError() {
        return handler == Handler.THROWS_ERROR && throwsIn != Step.START && !isDirect();
    }

    /** A call that failed to start has no listener, and an {@code Error} may strand the callbacks queued behind it. */
    boolean getsALastCallback() {
        return throwsIn != Step.START && handler != Handler.THROWS_ERROR;
    }
}
