package io.github.rpcresources.autoconfigure.caps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.bucket4j.distributed.proxy.ClientSideConfig;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.generic.compare_and_swap.AbstractCompareAndSwapBasedProxyManager;
import io.github.bucket4j.distributed.proxy.generic.compare_and_swap.AsyncCompareAndSwapOperation;
import io.github.bucket4j.distributed.proxy.generic.compare_and_swap.CompareAndSwapOperation;
import io.github.bucket4j.distributed.remote.RemoteBucketState;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.CapStore;
import io.github.rpcresources.spi.Spi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** Also covers {@link FleetCaps}, {@code ApplicationName} and {@link Bucket4jCapStore}. */
class FleetCapsAutoConfigurationTest {
    private static final Map<String, byte[]> STORED = new ConcurrentHashMap<>();

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(RpcResourcesAutoConfiguration.class, FleetCapsAutoConfiguration.class))
            .withPropertyValues(
                    "spring.application.name=my: shop",
                    "rpc-resources.cpu.caller-header=x-tenant",
                    "rpc-resources.callers.free.match=acme",
                    "rpc-resources.callers.free.calls-per-second=5");

    /** A store in memory, which keeps its buckets as bytes, as Redis does. */
    private static final class InMemory<K> extends AbstractCompareAndSwapBasedProxyManager<K> {
        private final Function<K, String> asText;

        InMemory(Function<K, String> asText) {
            super(ClientSideConfig.getDefault());
            this.asText = asText;
        }

        @Override
        protected CompareAndSwapOperation beginCompareAndSwapOperation(K key) {
            return new CompareAndSwapOperation() {
                @Override
                public Optional<byte[]> getStateData(Optional<Long> timeoutNanos) {
                    return Optional.ofNullable(STORED.get(asText.apply(key)));
                }

                @Override
                public boolean compareAndSwap(
                        byte[] before, byte[] after, RemoteBucketState state, Optional<Long> timeoutNanos) {
                    STORED.put(asText.apply(key), after);
                    return true;
                }
            };
        }

        @Override
        protected AsyncCompareAndSwapOperation beginAsyncCompareAndSwapOperation(K key) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void removeProxy(K key) {
            STORED.remove(asText.apply(key));
        }

        @Override
        protected CompletableFuture<Void> removeAsync(K key) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isAsyncModeSupported() {
            return false;
        }
    }

    static class TextKeys {
        @Bean
        ProxyManager<String> textKeys() {
            return new InMemory<>(key -> key);
        }
    }

    static class ByteKeys {
        @Bean
        ProxyManager<byte[]> byteKeys() {
            return new InMemory<>(key -> new String(key, UTF_8));
        }
    }

    static class PrimaryNumberKeys {
        @Bean
        @Primary
        ProxyManager<Long> numberKeys() {
            return new InMemory<>(String::valueOf);
        }
    }

    @BeforeEach
    void forget() {
        STORED.clear();
    }

    private static List<String> findings(ApplicationContext app) {
        return app.getBean(RpcResources.class).snapshot().advice().stream()
                .map(Advice::finding)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(classes = {TextKeys.class, ByteKeys.class})
    void whatACallerUsesGoesToTheStoreUnderOurPrefixTheAppsNameAndItsOwn(Class<?> store) {
        runner.withUserConfiguration(store).run(app -> {
            Calls calls = Spi.of(app.getBean(RpcResources.class)).calls();
            Call call = calls.begin(calls.routes().unmatched(), null);
            call.setCaller("acme");

            assertThat(call.meetCaps(calls.routes()::unmatched)).isNull();

            await().until(() -> STORED.keySet().equals(Set.of("rpc-resources:my%3A+shop:acme:calls-per-second")));
            assertThat(findings(app)).isEmpty();
        });
    }

    @Test
    void aBalanceGoesIntoDebtAndCountsWhatAllHaveSpent() {
        var store = new Bucket4jCapStore(() -> new InMemory<String>(key -> key), "shop");
        long dayMicros = TimeUnit.DAYS.toMicros(1);

        store.spend("acme", RefusalReason.CPU_LIMIT, 5);
        CapStore.Reading reading = store.spend("acme", RefusalReason.CPU_LIMIT, dayMicros);

        assertThat(reading.spentMicros()).isEqualTo(dayMicros + 5);
        assertThat(reading.balanceMicros()).isBetween(999_995 - dayMicros, 1_000_000 - dayMicros);
        store.refill("acme", RefusalReason.CPU_LIMIT);
        assertThat(store.spend("acme", RefusalReason.CPU_LIMIT, 1)).isEqualTo(new CapStore.Reading(999_999, 1));
    }

    @Test
    void adviceSaysWhyCapsStayLocal() {
        runner.withUserConfiguration(TextKeys.class)
                .withPropertyValues("spring.application.name= ")
                .run(app -> assertThat(findings(app))
                        .singleElement()
                        .asString()
                        .contains("spring.application.name is not set"));
        runner.withUserConfiguration(TextKeys.class, ByteKeys.class)
                .run(app -> assertThat(findings(app)).singleElement().asString().contains("textKeys, byteKeys"));
        runner.withUserConfiguration(TextKeys.class, PrimaryNumberKeys.class)
                .run(app -> assertThat(findings(app)).singleElement().asString().contains("keys of the type Long"));
    }

    @Test
    void withNoStoreNoBucket4jOrNoCapThereIsNothingToSay() {
        runner.run(app -> assertThat(findings(app)).isEmpty());
        runner.withClassLoader(new FilteredClassLoader(ProxyManager.class))
                .run(app -> assertThat(app).hasNotFailed().doesNotHaveBean(FleetCaps.class));
        runner.withUserConfiguration(PrimaryNumberKeys.class)
                .withPropertyValues("rpc-resources.callers.free.calls-per-second=unlimited")
                .run(app -> assertThat(findings(app)).isEmpty());
    }
}
