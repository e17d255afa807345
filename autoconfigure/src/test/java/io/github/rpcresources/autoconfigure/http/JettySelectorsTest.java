package io.github.rpcresources.autoconfigure.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.mock.web.MockServletContext;

class JettySelectorsTest {
    private static final Settings LIMITED =
            Settings.builder().slots(slots -> slots.limit(4)).build();

    public static final class Factory implements WebServerFactory {
        private ThreadPool threadPool;

        public ThreadPool getThreadPool() {
            return threadPool;
        }

        public void setThreadPool(ThreadPool threadPool) {
            this.threadPool = threadPool;
        }
    }

    private static ThreadPool customized(ThreadPool pool, Settings settings) {
        var factory = new Factory();
        factory.setThreadPool(pool);
        new JettySelectors(settings).customize(factory);
        return factory.getThreadPool();
    }

    private static boolean selectsOnVirtualThreads(ThreadPool pool) {
        var context = new MockServletContext();
        context.setAttribute("org.eclipse.jetty.server.Executor", pool);
        return ContainerThreads.selectsOnVirtualThreads(context);
    }

    @Test
    void poolOfPlatformThreadsStays() {
        var pool = new QueuedThreadPool();

        assertThat(customized(pool, LIMITED)).isSameAs(pool);
        assertThat(selectsOnVirtualThreads(pool)).isFalse();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void underALimitThePoolOfVirtualThreadsRunsOnlyRequestsAndLivesAsLongAsTheOther() throws Exception {
        var requests = new VirtualThreadPool();

        var selectors = (QueuedThreadPool) customized(requests, LIMITED);

        assertThat(selectors.getVirtualThreadsExecutor()).isSameAs(requests);
        selectors.start();
        try {
            assertThat(requests.isRunning()).isTrue();
        } finally {
            selectors.stop();
        }
        assertThat(requests.isStopped()).isTrue();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void withNoLimitAndInADryRunThePoolOfVirtualThreadsStays() {
        var pool = new VirtualThreadPool();
        Settings.Builder dryRun = LIMITED.toBuilder();
        dryRun.general().set(StarterKeys.ENFORCE, false);

        assertThat(customized(pool, Settings.DEFAULTS)).isSameAs(pool);
        assertThat(customized(pool, dryRun.build())).isSameAs(pool);
        assertThat(selectsOnVirtualThreads(pool)).isTrue();
    }
}
