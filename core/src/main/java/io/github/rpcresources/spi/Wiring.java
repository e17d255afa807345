package io.github.rpcresources.spi;

import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/**
 * What adapters have really hooked into, which a stack's classes, or even its beans, do not show. Advice compares it with
 * the settings.
 */
public interface Wiring {

    /** Notes that a gRPC stack, such as {@code net.devh}, has wired a server or a service. */
    void noteGrpcStack(String name);

    /** Notes that the CPU of HTTP requests is billed to their routes. */
    void noteHttpAccounting();

    /** Notes that HTTP requests take slots. */
    void noteHttpAdmission();

    /** Notes that a resolver names the callers of HTTP requests. */
    void noteHttpCallerResolver();

    /** Notes what outgoing calls are to carry, and the names of the channels whose calls are not. */
    void notePropagation(Set<Propagated> what, List<String> except);

    /** Returns whether outgoing calls are to carry this. It takes no lock. */
    boolean propagates(Propagated what);

    /** Returns whether a stack's servers and channels are to get the batching executor. That is settled at startup. */
    boolean batchesCalls();

    /** Notes which executor a server has been built with. With no such note, the first call's thread tells. */
    void noteServerExecutor(ServerExecutor executor);

    /** Says how to see through a framework's wrapper round a server's executor. It returns any other executor as it is. */
    void unwrapExecutorsWith(UnaryOperator<Executor> toWrapped);

    /**
     * Says how to learn the size of a framework's thread pools. The function is given a thread's name without the number at its end. It
     * returns how many such threads can run at once, or 0 for a pool that it does not know.
     */
    void sizeThreadPoolsWith(ToIntFunction<String> threadsByPrefix);

    /** Returns what has been wired so far to bring calls in. */
    Transports transports();

    /** Whose executor runs a server's calls. */
    enum ServerExecutor {
        /** grpc-java's. */
        DEFAULT,
        /** Ours. */
        BATCHING,
        /** One that the app or its stack chose, or none at all. */
        OWN,
        /** Whichever the server's {@code callExecutor} picks. */
        PER_CALL
    }

    /**
     * The ways in which calls come in.
     *
     * @param servesGrpc whether a server has been wired, by an adapter or by the app, or any method declared or called
     * @param grpcMethods how many methods are known to be served, leaving out health and reflection
     * @param limitsRoutes whether any route has a limit
     */
    record Transports(
            boolean servesGrpc,
            List<String> grpcStacks,
            long grpcMethods,
            boolean billsHttp,
            boolean admitsHttp,
            boolean limitsRoutes) {}
}
