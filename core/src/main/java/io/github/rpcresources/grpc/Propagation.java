package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.CallerHeader;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.grpc.ManagedChannelBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** In which header outgoing calls carry something, and the names of the channels whose calls do not. */
record Propagation(Propagated what, String header, List<String> except) {
    private static final Map<Priority, String> PRIORITY_NAMES = Stream.of(Priority.values())
            .collect(Collectors.toUnmodifiableMap(
                    each -> each, each -> each.name().toLowerCase(Locale.ROOT)));

    void install(Engine engine, ManagedChannelBuilder<?> channel, @Nullable String name) {
        boolean excepted = except.stream().anyMatch(listed -> listed.equalsIgnoreCase(name));
        if (!excepted) {
            channel.intercept(new OriginHeader(engine.ledger(), header, this::valueFor));
        }
        engine.wiring().noteChannel(name, excepted);
    }

    private @Nullable String valueFor(Origin origin) {
        return switch (what) {
            case PRIORITY -> {
                Priority priority = origin.givenPriority();
                yield priority == null ? null : PRIORITY_NAMES.get(priority);
            }
            case CALLER -> {
                CallerAccount caller = origin.call() instanceof ActiveCall call ? call.caller() : null;
                yield caller == null || caller.name().equals(BoundedRegistry.OTHER)
                        ? null
                        : CallerHeader.encode(caller.name());
            }
        };
    }
}
