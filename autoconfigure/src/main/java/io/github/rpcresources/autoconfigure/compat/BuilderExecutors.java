package io.github.rpcresources.autoconfigure.compat;

import io.github.rpcresources.spi.Probe;
import io.grpc.ForwardingChannelBuilder2;
import io.grpc.ForwardingServerBuilder;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Reads which executor a builder of grpc-java has been given. Neither a builder nor what it builds has a getter for that. */
public final class BuilderExecutors {
    public static final Probe<BuilderExecutors> PROBE = Probe.of(
            "grpc-java",
            "Only the first call will show whether a server's calls are batched, and the batching executor will replace one"
                    + " that a factory sets before any customizer has run",
            BuilderExecutors::new);

    private final Method serverDelegate = open(ForwardingServerBuilder.class.getDeclaredMethod("delegate"));
    private final Method channelDelegate = open(ForwardingChannelBuilder2.class.getDeclaredMethod("delegate"));
    private final Field serverPool = field("ServerImplBuilder", "executorPool");
    private final Field callExecutor = field("ServerImplBuilder", "executorSupplier");
    private final Field channelPool = field("ManagedChannelImplBuilder", "executorPool");
    private final Field fixedExecutor = field("FixedObjectPool", "object");

    private BuilderExecutors() throws ReflectiveOperationException {}

    private static Field field(String type, String name) throws ReflectiveOperationException {
        return open(Class.forName("io.grpc.internal." + type, false, ServerBuilder.class.getClassLoader())
                .getDeclaredField(name));
    }

    private static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    /** Returns whether this is a kind of builder whose executor can be read. */
    public boolean knows(ServerBuilder<?> builder) {
        return serverPool.getDeclaringClass().isInstance(innermost(builder, serverDelegate));
    }

    /** Returns null for the default executor, and for a builder that cannot be read. */
    public @Nullable Executor executorOf(ServerBuilder<?> builder) {
        return (Executor) read(fixedExecutor, read(serverPool, innermost(builder, serverDelegate)));
    }

    /** The same, for a channel. */
    public @Nullable Executor executorOf(ManagedChannelBuilder<?> builder) {
        return (Executor) read(fixedExecutor, read(channelPool, innermost(builder, channelDelegate)));
    }

    public boolean hasCallExecutor(ServerBuilder<?> builder) {
        return read(callExecutor, innermost(builder, serverDelegate)) != null;
    }

    private static @Nullable Object innermost(@Nullable Object builder, Method delegate) {
        return delegate.getDeclaringClass().isInstance(builder)
                ? innermost(ReflectionUtils.invokeMethod(delegate, builder), delegate)
                : builder;
    }

    private static @Nullable Object read(Field field, @Nullable Object owner) {
        return field.getDeclaringClass().isInstance(owner) ? ReflectionUtils.getField(field, owner) : null;
    }
}
