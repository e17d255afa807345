package io.github.rpcresources.call.internal;

import io.github.rpcresources.JobSnapshot;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Comparator;
import java.util.List;

/** The scheduled methods and message listeners that have run. A listener's name may come from a broker, so there is a cap. */
public final class JobRegistry {
    public static final int MAX_JOBS = 256;

    private static final Comparator<JobSnapshot> MOST_CPU_FIRST = Comparator.comparing(
                    JobSnapshot::cpuSeconds, Comparator.nullsLast(Comparator.<Double>reverseOrder()))
            .thenComparing(JobSnapshot::name);

    private final BoundedRegistry<OperationStats> rows;

    public JobRegistry(Ledger ledger, SlidingWindows windows) {
        this.rows = new BoundedRegistry<>(
                MAX_JOBS, name -> new OperationStats(name, null, OperationKind.JOB, ledger, windows));
    }

    /** A job takes no slot, and has neither a priority nor a budget. */
    Plan plan(String name) {
        return new Plan(rows.get(Names.clean(name)), null, null, false, false, null);
    }

    public BoundedRegistry<OperationStats> rows() {
        return rows;
    }

    /** Returns the jobs' figures, most CPU first. */
    public List<JobSnapshot> snapshot() {
        return rows.all().stream()
                .map(OperationViews::ofJob)
                .sorted(MOST_CPU_FIRST)
                .toList();
    }

    public void declareMeters(Meters meters) {
        rows.watch(job -> OperationMeters.declareForJob(job, meters));
    }
}
