package io.github.rpcresources.advice.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.Recorder;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.WarnOnce;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the rules, runs them, and remembers which findings have been logged. */
public final class DefaultAdvisor implements Advisor {
    private static final System.Logger LOG = System.getLogger(RpcResources.class.getName());

    private record Added(Topic topic, Rule rule) {}

    private final WarnOnce ruleFailed = new WarnOnce(RpcResources.class);
    private final Recorder recorder;
    private final Supplier<Facts> facts;
    private final List<Added> rules = new CopyOnWriteArrayList<>();

    /** The findings of the last check. A suggestion may be worded anew while its finding stands. */
    private final AtomicReference<Set<String>> logged = new AtomicReference<>(Set.of());

    public DefaultAdvisor(Recorder recorder, Supplier<Facts> facts) {
        this.recorder = recorder;
        this.facts = facts;
    }

    @Override
    public void add(Topic topic, Rule rule) {
        rules.add(new Added(topic, rule));
    }

    @Override
    public <T> void track(Supplier<Map<String, T>> subjects, Map<Total, ToLongFunction<T>> totals) {
        recorder.track(subjects, totals);
    }

    /** Returns the findings of every rule, worst first. */
    public List<Advice> findings(Facts given) {
        return Findings.worstFirst(run(rules.stream(), given));
    }

    @Override
    public List<Advice> checkSetup() {
        List<Advice> found = run(rules.stream().filter(added -> added.topic == Topic.SETUP), facts.get());
        Set<String> known = new HashSet<>(
                logged.getAndSet(found.stream().map(Advice::finding).collect(Collectors.toSet())));
        for (Advice advice : found) {
            if (known.add(advice.finding())) {
                LOG.log(System.Logger.Level.WARNING, advice.finding() + " " + advice.suggestion());
            }
        }
        return found;
    }

    private List<Advice> run(Stream<Added> chosen, Facts given) {
        return chosen.flatMap(added -> findingsOf(added.rule, given).stream()).toList();
    }

    /** Advice comes with every snapshot, startup and change of settings, and must not be why one fails. */
    private List<Advice> findingsOf(Rule rule, Facts given) {
        try {
            return rule.advise(given);
        } catch (RuntimeException | LinkageError e) {
            ruleFailed.warn("A rule of advice failed, so its findings are left out", e);
            return List.of();
        }
    }
}
