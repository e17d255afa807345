package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.spi.WarnOnce;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;
import org.springframework.util.ClassUtils;

/**
 * Makes a job of each scheduled method and message listener that Spring observes. Its time runs from the observation's start to
 * its stop. The thread that started it is billed while it has the observation's scope open.
 */
final class JobObservations implements ObservationHandler<Observation.Context> {
    private final Calls calls;
    private final WarnOnce failed = new WarnOnce(CallObservationsAutoConfiguration.class);

    /** One run. Only its own thread touches the scope. */
    private static final class Run {
        final Call call;
        final Thread thread = Thread.currentThread();
        int openScopes;

        @Nullable
        CpuScope billing;

        Run(Call call) {
            this.call = call;
        }

        boolean isOnItsThread() {
            return thread.equals(Thread.currentThread());
        }

        void stopBilling() {
            if (billing != null) {
                billing.close();
                billing = null;
            }
        }
    }

    JobObservations(Calls calls) {
        this.calls = calls;
    }

    /** Returns the job that an observation stands for, if it does. */
    static @Nullable Call jobOf(Observation.Context context) {
        Run run = context.get(Run.class);
        return run == null ? null : run.call;
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof ScheduledTaskObservationContext
                || (context instanceof ReceiverContext<?> receiver && receiver.getKind() == Kind.CONSUMER);
    }

    /** A message that is handled within a call or another job is a part of that. */
    @Override
    public void onStart(Observation.Context context) {
        try {
            if (context instanceof ScheduledTaskObservationContext || calls.current() == null) {
                context.put(Run.class, new Run(calls.beginJob(JobNames.of(context))));
            }
        } catch (RuntimeException e) {
            failed.warn("A scheduled method or a listener could not be measured", e);
        }
    }

    @Override
    public void onScopeOpened(Observation.Context context) {
        Run run = context.get(Run.class);
        if (run != null && run.isOnItsThread() && run.openScopes++ == 0) {
            run.billing = run.call.workContext().begin();
        }
    }

    @Override
    public void onScopeClosed(Observation.Context context) {
        Run run = context.get(Run.class);
        if (run != null && run.isOnItsThread() && --run.openScopes == 0) {
            run.stopBilling();
        }
    }

    @Override
    public void onStop(Observation.Context context) {
        Run run = context.get(Run.class);
        if (run == null) {
            return;
        }
        if (run.isOnItsThread()) {
            run.stopBilling();
        }
        Throwable error = context.getError();
        run.call.conclude(
                error == null ? null : new Failure(ClassUtils.getShortName(error.getClass()), Failure.Blame.SERVER));
        run.call.finish();
    }
}
