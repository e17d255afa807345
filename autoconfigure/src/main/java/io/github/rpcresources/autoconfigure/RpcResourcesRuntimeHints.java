package io.github.rpcresources.autoconfigure;

import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.autoconfigure.endpoint.About;
import io.github.rpcresources.autoconfigure.internal.AppliedSetting;
import io.github.rpcresources.autoconfigure.live.SettingOverride;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Profile;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.CustomizableThreadCreator;

/** Tells ahead-of-time compilation about the reflection and resources that it cannot see for itself. */
final class RpcResourcesRuntimeHints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        new BindingReflectionHintsRegistrar()
                .registerReflectionHints(
                        hints.reflection(),
                        ResourcesSnapshot.class,
                        Profile.class,
                        SettingOverride.class,
                        History.Point.class,
                        About.class,
                        AppliedSetting.class);
        hints.resources().registerPattern("io/github/rpcresources/autoconfigure/endpoint/page/*");
        for (Class<?> executor : List.of(
                ThreadPoolTaskExecutor.class,
                ExecutorConfigurationSupport.class,
                CustomizableThreadCreator.class,
                SimpleAsyncTaskExecutor.class)) {
            hints.reflection().registerType(executor, MemberCategory.DECLARED_FIELDS);
        }
        hints.reflection()
                .registerType(
                        TypeReference.of("org.springframework.web.filter.ShallowEtagHeaderFilter"),
                        MemberCategory.DECLARED_FIELDS);
        for (String type : List.of("ServerImplBuilder", "ManagedChannelImplBuilder", "FixedObjectPool")) {
            hints.reflection()
                    .registerType(TypeReference.of("io.grpc.internal." + type), MemberCategory.DECLARED_FIELDS);
        }
        for (String type : List.of("ForwardingServerBuilder", "ForwardingChannelBuilder2")) {
            hints.reflection()
                    .registerType(TypeReference.of("io.grpc." + type), MemberCategory.INVOKE_DECLARED_METHODS);
        }
        hints.reflection()
                .registerType(TypeReference.of("io.grpc.ServerCall$Listener"), MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.reflection()
                .registerType(
                        TypeReference.of("io.micrometer.core.instrument.MeterRegistry"),
                        MemberCategory.INVOKE_DECLARED_METHODS);
    }
}
