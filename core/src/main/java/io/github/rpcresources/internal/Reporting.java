package io.github.rpcresources.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.Verdict;
import io.github.rpcresources.advice.internal.CallReport;
import io.github.rpcresources.advice.internal.DefaultAdvisor;
import io.github.rpcresources.advice.internal.Findings;
import io.github.rpcresources.advice.internal.Verdicts;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.compat.internal.Compatibility;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.history.internal.DefaultHistory;
import io.github.rpcresources.history.internal.Recorder;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Probe;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Wiring;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.github.rpcresources.streams.internal.Backlogs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins the series of totals to the parts that it is read from, and to the history and the advice that are made of it. */
public final class Reporting {
    private final Ledger ledger;
    private final DefaultCalls calls;
    private final SlotPoolRegistry pools;
    private final DefaultPriorityExecutor executor;
    private final Batching batching;
    private final Backlogs backlogs;
    private final Recorder recorder;
    private final History history;
    private final WiringNotes wiring;
    private final DefaultAdvisor advisor;
    private volatile Settings settings;

    public Reporting(
            Settings settings,
            DefaultCalls calls,
            SlotPoolRegistry pools,
            DefaultPriorityExecutor executor,
            Batching batching,
            Backlogs backlogs) {
        this.settings = settings;
        this.calls = calls;
        this.ledger = calls.ledger();
        MethodRegistry methods = calls.methods();
        RouteRegistry routes = calls.routes();
        this.pools = pools;
        this.executor = executor;
        this.batching = batching;
        this.backlogs = backlogs;
        this.recorder =
                new Recorder(ledger.clocks()::nanoTime, CpuSettings.of(settings).sampleInterval(), settings);
        this.history = new DefaultHistory(recorder, ledger.clocks()::nanoTime);
        TotalSources.trackCpu(recorder, ledger);
        TotalSources.trackMethods(recorder, methods);
        TotalSources.trackRoutes(recorder, routes);
        TotalSources.trackJobs(recorder, calls.jobs());
        CallPoints.track(recorder, calls);
        TotalSources.trackCaps(recorder, calls.callers().caps());
        TotalSources.trackPools(recorder, pools);
        TotalSources.trackExecutor(recorder, executor);
        TotalSources.trackBatching(recorder, batching);
        TotalSources.trackStreams(recorder, backlogs);
        this.wiring = new WiringNotes(methods, routes, batching);
        this.advisor = new DefaultAdvisor(recorder, this::facts);
        List<Probe<?>> probes = settings.enabled()
                ? Compatibility.probeAtStartup(CpuSettings.of(settings).followAsync())
                : List.of();
        CoreRules.addTo(advisor, wiring, ledger, calls.callers().caps(), batching, this::reports, probes);
    }

    /** For the sampler. */
    public void tick() {
        recorder.tick();
    }

    /** Call it once the parts have taken the settings. */
    void reconfigure(Settings next) {
        settings = next;
        recorder.reconfigure(next);
    }

    public History history() {
        return history;
    }

    WiringNotes wiring() {
        return wiring;
    }

    DefaultAdvisor advisor() {
        return advisor;
    }

    /** The advice of one moment, and the verdict that goes with it. */
    record Review(List<Advice> advice, Verdict verdict) {}

    Review review(Facts facts) {
        List<Advice> findings = advisor.findings(facts);
        return new Review(Findings.joinedByCure(findings), Verdicts.of(facts, findings, reports()));
    }

    private List<CallReport> reports() {
        long now = ledger.clocks().nanoTime();
        return calls.operations().map(row -> CallReport.of(row, now)).toList();
    }

    Facts facts() {
        return new LiveFacts();
    }

    /** The facts for one run of the rules, on one thread. Each is read at its first use, so a check of the setup is cheap. */
    private final class LiveFacts implements Facts {
        private final Settings settings = Reporting.this.settings;
        private Wiring.@Nullable Transports transports;
        private @Nullable Series series;
        private @Nullable CpuSnapshot cpu;
        private @Nullable List<SlotPoolSnapshot> pools;
        private @Nullable ExecutorSnapshot executor;
        private @Nullable BatchingSnapshot batching;
        private @Nullable StreamsSnapshot streams;

        @Override
        public Settings settings() {
            return settings;
        }

        @Override
        public Wiring.Transports transports() {
            if (transports == null) {
                transports = wiring.transports();
            }
            return transports;
        }

        @Override
        public Series series() {
            if (series == null) {
                var unused = cpu(); // That reads the threads' clocks, and so brings their totals up to date.
                series = recorder.series();
            }
            return series;
        }

        @Override
        public CpuSnapshot cpu() {
            if (cpu == null) {
                cpu = ledger.snapshot(calls.running().snapshot());
            }
            return cpu;
        }

        @Override
        public List<SlotPoolSnapshot> pools() {
            if (pools == null) {
                pools = Reporting.this.pools.snapshot();
            }
            return pools;
        }

        @Override
        public ExecutorSnapshot executor() {
            if (executor == null) {
                executor = Reporting.this.executor.snapshot();
            }
            return executor;
        }

        @Override
        public BatchingSnapshot batching() {
            if (batching == null) {
                batching = Reporting.this.batching.snapshot();
            }
            return batching;
        }

        @Override
        public StreamsSnapshot streams() {
            if (streams == null) {
                streams = backlogs.snapshot();
            }
            return streams;
        }
    }
}
