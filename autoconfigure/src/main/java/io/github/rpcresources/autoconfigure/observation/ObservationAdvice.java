package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.internal.StreamStats;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Names the chatty streams, on one side, that a custom handler slows, or that tracing slows although they are batched. */
final class ObservationAdvice implements Supplier<List<Advice>> {
    private static final double CHATTY_PER_SECOND = 1000;
    private static final int CHATTY_PER_CALL = 20;

    private final String side;
    private final BoundedRegistry<StreamStats> batched;
    private final Queue<Watched> methods = new ConcurrentLinkedQueue<>();

    ObservationAdvice(HandledStreams handled, BoundedRegistry<StreamStats> batched, Engine engine) {
        this.side = handled.side();
        this.batched = batched;
        handled.watch(method -> methods.add(new Watched(
                method,
                engine.windows().rate(method.calls::sum),
                engine.windows().rate(method.messages::sum))));
    }

    @Override
    public List<Advice> get() {
        return methods.stream()
                .filter(Watched::isChatty)
                .flatMap(watched -> advise(watched).stream())
                .toList();
    }

    private Optional<Advice> advise(Watched watched) {
        String name = watched.method.name;
        String handler = watched.method.customHandler;
        String rate = "Its " + side + " streams " + Math.round(watched.perSecond()) + " messages a second, and ";
        String skip = "leave this method unobserved with an ObservationPredicate bean, which also ends its grpc." + side
                + " meters and its spans.";
        if (handler != null) {
            return Optional.of(new Advice(
                    name,
                    rate + "the observation handler " + handler
                            + " is told of each, so rpc-resources.metrics.fast-observations does not apply.",
                    "Have the handler's supportsContext refuse this method, or remove its onEvent and onScope methods, or "
                            + skip));
        }
        return batched.find(name)
                .filter(stats -> stats.messagesEitherWay() > 0)
                .map(stats -> new Advice(
                        name,
                        rate + "tracing makes a span event of each, which batching cannot save.",
                        "Put more into each message, or " + skip));
    }

    private record Watched(HandledStreams.Method method, Rate calls, Rate messages) {
        double perSecond() {
            return messages.perNano() * 1e9;
        }

        boolean isChatty() {
            return perSecond() >= CHATTY_PER_SECOND && messages.growth() >= CHATTY_PER_CALL * calls.growth();
        }
    }
}
