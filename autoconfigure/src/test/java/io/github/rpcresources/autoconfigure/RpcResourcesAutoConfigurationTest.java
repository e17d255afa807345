package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;

import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.grpc.GrpcResources;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Also covers {@link WiredResources}, {@code ConditionalOnSwitch}, {@link GracefulClose}, {@link BusyExecutors} and
 * {@code DefaultRpcResources}.
 */
class RpcResourcesAutoConfigurationTest {
    private static final String GROUP = "rpc-resources.executor.groups.chores.priority=low";

    private static ApplicationContextRunner withEveryFeature() {
        return Apps.with(ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("io.github.rpcresources"))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new));
    }

    @Test
    void onlyMeasuresByDefault() {
        Apps.with().run(context -> {
            ResourcesSnapshot figures = context.getBean(RpcResources.class).snapshot();
            assertThat(figures.slots().get(0).mode()).isEqualTo("unlimited");
            assertThat(figures.batching().state()).isEqualTo("off");
        });
    }

    @Test
    void makesNothingWhenSwitchedOffInAnAppThatInjectsNothing() {
        withEveryFeature().withPropertyValues("rpc-resources.enabled=false").run(context -> {
            assertThat(context.getBeanFactory().getSingletonNames())
                    .filteredOn(name -> name.startsWith("rpcResources"))
                    .containsExactlyInAnyOrder(
                            "rpcResourcesGracefulClose", "rpcResourcesLiveSettings", "rpcResourcesTaskGroupRegistrar");
        });
    }

    @Test
    void mistypedSwitchIsNotTakenForOff() {
        Apps.with()
                .withPropertyValues("rpc-resources.enabled=yes")
                .run(context -> assertThat(context).hasSingleBean(RpcResources.class));
        Apps.with()
                .withPropertyValues("rpc-resources.enabled=ture")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("rpc-resources.enabled", "ture", "true or false"));
    }

    @Test
    void worksWithNoOptionalLibrary() {
        withEveryFeature()
                .withClassLoader(new FilteredClassLoader(
                        "io.grpc",
                        "net.devh",
                        "org.lognet",
                        "org.springframework.grpc",
                        "io.micrometer",
                        "org.springframework.boot.actuate"))
                .withPropertyValues(GROUP)
                .run(context -> assertThat(context)
                        .hasSingleBean(RpcResources.class)
                        .hasBean("chores")
                        .doesNotHaveBean(GrpcResources.class));
    }

    @Test
    void usesTheAppsOwnResources() {
        RpcResources own = RpcResources.builder().build();
        withEveryFeature()
                .withBean(RpcResources.class, () -> own)
                .run(context -> assertThat(context).getBean(RpcResources.class).isSameAs(own));
    }

    @Test
    void stoppedContextCanStartAgain() {
        Apps.with().withPropertyValues(GROUP).run(context -> {
            context.stop();
            context.start();

            assertThat(chores(context).submit(() -> "ran").get()).isEqualTo("ran");
        });
    }

    @Test
    void closingLetsATaskFinishBeforeAnyBeanIsDestroyed() {
        var destroyed = new AtomicBoolean();
        var started = new CountDownLatch(1);
        Apps.with().withPropertyValues(GROUP).run(context -> {
            var beans = (DefaultListableBeanFactory) context.getBeanFactory();
            beans.registerDisposableBean("database", () -> destroyed.set(true));
            TaskGroup chores = chores(context);
            Future<Boolean> sawDestroyed = chores.submit(() -> {
                started.countDown();
                await().until(chores::isShutdown);
                return destroyed.get();
            });
            started.await();

            context.close();

            assertThat(sawDestroyed.get()).isFalse();
            assertThat(destroyed).isTrue();
        });
    }

    @Test
    void closingInterruptsATaskThatOutlastsTheGracePeriod() {
        Apps.with()
                .withPropertyValues(GROUP, "rpc-resources.executor.shutdown-grace-period=0")
                .run(context -> {
                    var started = new CountDownLatch(1);
                    var interrupted = new CompletableFuture<InterruptedException>();
                    chores(context).execute(() -> {
                        started.countDown();
                        try {
                            Thread.sleep(9_000); // Within the default grace period.
                        } catch (InterruptedException e) {
                            interrupted.complete(e);
                        }
                    });
                    started.await();

                    context.close();

                    assertThat(interrupted).succeedsWithin(Duration.ofSeconds(30));
                });
    }

    @Test
    void aMockInPlaceOfTheResourcesStopsNothing() {
        withEveryFeature()
                .withBean(RpcResources.class, () -> mock(RpcResources.class))
                .withPropertyValues(GROUP, "management.endpoints.web.exposure.include=rpcresources")
                .run(context -> assertThat(context.getBean("chores", TaskGroup.class)
                                .submit(() -> "ran")
                                .get())
                        .isEqualTo("ran"));
    }

    @Test
    void theStandInForAMockClosesWithAContextThatWasStoppedFirst() {
        withEveryFeature()
                .withBean(RpcResources.class, () -> mock(RpcResources.class))
                .withPropertyValues(GROUP)
                .run(context -> {
                    TaskGroup chores = context.getBean("chores", TaskGroup.class);
                    context.stop();
                    context.close();

                    assertThat(chores.isShutdown()).isTrue();
                });
    }

    @Test
    void aProxyAroundTheResourcesIsSeenThrough() {
        RpcResources own = RpcResources.builder().build();

        withEveryFeature()
                .withBean(
                        RpcResources.class,
                        () -> ProxyFactory.getProxy(RpcResources.class, new SingletonTargetSource(own)))
                .run(context ->
                        assertThat(context.getBean(WiredResources.class).get()).isSameAs(own));
    }

    @Test
    void closingAChildContextLeavesTheParentsResourcesOpen() {
        Apps.with().withPropertyValues(GROUP).run(parent -> {
            Apps.with()
                    .withParent(parent)
                    .run(child -> assertThat(chores(child)).isSameAs(chores(parent)));

            assertThat(chores(parent).isShutdown()).isFalse();
        });
    }

    private static TaskGroup chores(ApplicationContext context) {
        return context.getBean(RpcResources.class).executor().group("chores");
    }
}
