package io.github.rpcresources.autoconfigure.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.grpc.PriorityResolver;
import java.util.List;
import java.util.stream.Stream;
import net.devh.boot.grpc.server.service.GrpcServiceDiscoverer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

/**
 * When each adapter applies. What it then does is tested on its real stack, in the integration tests.
 *
 * <p>It also covers {@code ResolverBeans} and {@code ConditionalOnSoleBean}.
 */
class GrpcAutoConfigurationsTest {
    private final ApplicationContextRunner app = Apps.with(GrpcResourcesAutoConfiguration.class);

    static Stream<Arguments> adapters() {
        return Stream.of(
                Arguments.of(NetDevhServerAutoConfiguration.class, "net.devh.boot.grpc.server"),
                Arguments.of(NetDevhClientAutoConfiguration.class, "net.devh.boot.grpc.client"),
                Arguments.of(BootServerAutoConfiguration.class, "org.springframework.grpc.server"),
                Arguments.of(BootClientAutoConfiguration.class, "org.springframework.grpc.client"),
                Arguments.of(LogNetServerAutoConfiguration.class, "org.lognet"));
    }

    @ParameterizedTest
    @MethodSource("adapters")
    void adapterNeedsItsStackAndTheMainSwitch(Class<?> adapter, String stackPackage) {
        ApplicationContextRunner withAdapter = app.withConfiguration(AutoConfigurations.of(adapter));

        withAdapter.run(context -> assertThat(context).hasSingleBean(adapter));
        withAdapter
                .withClassLoader(new FilteredClassLoader(stackPackage))
                .run(context -> assertThat(context).doesNotHaveBean(adapter));
        withAdapter
                .withPropertyValues("rpc-resources.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(adapter));
    }

    @Test
    void wiringNeedsGrpc() {
        app.withClassLoader(new FilteredClassLoader("io.grpc"))
                .run(context -> assertThat(context).doesNotHaveBean(GrpcResources.class));
    }

    @Test
    void appsOwnWiringIsUsed() {
        RpcResources resources = RpcResources.builder().build();
        GrpcResources own = GrpcResources.of(resources);

        app.withBean(RpcResources.class, () -> resources)
                .withBean(GrpcResources.class, () -> own)
                .run(context -> assertThat(context).getBean(GrpcResources.class).isSameAs(own));
    }

    @Test
    void wiringTakesTheSlotProperties() {
        app.withPropertyValues("rpc-resources.slots.priority-header=X-Rank", "rpc-resources.slots.retry-pushback=true")
                .run(context -> {
                    GrpcResources expected = GrpcResources.of(context.getBean(RpcResources.class))
                            .withPriorityHeader("x-rank")
                            .withRetryPushback(true);

                    assertThat(context.getBean(GrpcResources.class))
                            .usingRecursiveComparison()
                            .isEqualTo(expected);
                });
    }

    @Test
    void resolversMayDependOnTheWiring() {
        app.withUserConfiguration(ResolversThatNeedAClient.class)
                .run(context -> assertThat(context).hasSingleBean(GrpcResources.class));
    }

    @Test
    void twoResolversOfOneKindStopStartup() {
        app.withUserConfiguration(ResolversThatNeedAClient.class)
                .withBean("second", CallerResolver.class, () -> (call, headers) -> "b")
                .run(context -> assertThat(context).getFailure().isInstanceOf(NoUniqueBeanDefinitionException.class));
    }

    static class ResolversThatNeedAClient {
        @Bean
        PriorityResolver priorities(GrpcResources forItsChannel) {
            return (call, headers, configured) -> configured;
        }

        @Bean
        CallerResolver callers(GrpcResources forItsChannel) {
            return (call, headers) -> "a";
        }
    }

    @Test
    void appsOwnDiscovererIsWrappedUnlessItIsPrimary() {
        GrpcServiceDiscoverer own = List::of;
        ApplicationContextRunner netDevh =
                app.withConfiguration(AutoConfigurations.of(NetDevhServerAutoConfiguration.class));

        netDevh.withBean(GrpcServiceDiscoverer.class, () -> own)
                .run(context ->
                        assertThat(context.getBean(GrpcServiceDiscoverer.class)).isNotSameAs(own));
        netDevh.withBean(GrpcServiceDiscoverer.class, () -> own, definition -> definition.setPrimary(true))
                .run(context ->
                        assertThat(context.getBean(GrpcServiceDiscoverer.class)).isSameAs(own));
    }
}
