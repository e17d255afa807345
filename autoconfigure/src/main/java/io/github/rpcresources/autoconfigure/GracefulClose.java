package io.github.rpcresources.autoconfigure;

import java.util.List;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Lets queued and running tasks finish when the app shuts down: after everything that feeds them has drained, and
 * before the beans that they use are destroyed. If one of Spring's executors is still at work, it may feed them until
 * it is destroyed, so they come right after it instead.
 *
 * <p>Closing cannot be undone, so a context that is only stopped, as the test framework does with cached ones, keeps
 * its resources open.
 */
final class GracefulClose implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, DisposableBean {
    /** Lower phases stop later. The gRPC server, the web server and Spring's executors are all above this. */
    private static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1024;

    private static final String LATE_CLOSE = "rpcResourcesLateClose";

    private final Runnable beginShutdown;
    private final Runnable close;
    private final ApplicationContext context;
    private volatile boolean running;
    private volatile boolean closing;

    GracefulClose(Runnable beginShutdown, Runnable close, ApplicationContext context) {
        this.beginShutdown = beginShutdown;
        this.close = close;
        this.context = context;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            closing = true;
            beginShutdown.run();
        }
    }

    /** The event must have arrived by the time of {@link #stop}. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        if (closing) {
            closeAfterBusyExecutors();
        }
    }

    /** Spring destroys first what was registered last, and before that the beans that depend on it. */
    private void closeAfterBusyExecutors() {
        if (context instanceof ConfigurableApplicationContext configurable
                && configurable.getBeanFactory() instanceof DefaultSingletonBeanRegistry beans) {
            List<String> busy = BusyExecutors.in(beans, context.getEnvironment());
            if (!busy.isEmpty()) {
                beans.registerDisposableBean(LATE_CLOSE, this);
                busy.forEach(executor -> beans.registerDependentBean(LATE_CLOSE, executor));
                return;
            }
        }
        close.run();
    }

    /**
     * A context that failed to start, or was stopped before it was closed, does not call {@link #stop} as it closes.
     */
    @Override
    public void destroy() {
        close.run();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
