package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells Reactor's sources apart. Their classes are not public, so they are known by name. If the probe fails, one that
 * has been renamed counts as a plain operator, and the others are still known.
 */
public final class ReactorSources {
    private static final String PACKAGE = "reactor.core.publisher.";

    private static final List<String> FED_FROM_OUTSIDE = inPackage(
            "MonoCreate",
            "MonoSource",
            "MonoSourceFuseable",
            "MonoCompletionStage",
            "MonoFromPublisher",
            "FluxCreate",
            "FluxSource",
            "FluxSourceFuseable");

    private static final List<String> SHARED = inPackage(
            "MonoCacheTime",
            "MonoCacheInvalidateIf",
            "MonoCacheInvalidateWhen",
            "NextProcessor",
            "FluxRefCount",
            "FluxRefCountGrace",
            "FluxAutoConnect",
            "FluxAutoConnectFuseable",
            "FluxInterval");

    static final Probe<List<Class<?>>> PROBE = Probe.of(
            "Reactor",
            "Work that follows some of Reactor's sources will be charged to no call, or to the wrong one",
            ReactorSources::findAll);

    private ReactorSources() {}

    private static List<String> inPackage(String... names) {
        return Stream.of(names).map(PACKAGE::concat).toList();
    }

    private static List<Class<?>> findAll() throws ClassNotFoundException {
        List<Class<?>> sources = new ArrayList<>();
        for (String name :
                Stream.concat(FED_FROM_OUTSIDE.stream(), SHARED.stream()).toList()) {
            sources.add(Reflection.type(name));
        }
        return sources;
    }

    public static boolean isReactors(Class<?> type) {
        return type.getName().startsWith(PACKAGE);
    }

    /** Returns whether it signals when a future, an emitter or another library's publisher does. */
    public static boolean isFedFromOutside(Class<?> publisher) {
        return FED_FROM_OUTSIDE.contains(publisher.getName());
    }

    /** Returns whether it is shared by its subscribers, or periodic. */
    public static boolean isShared(Class<?> publisher) {
        return SHARED.contains(publisher.getName());
    }
}
