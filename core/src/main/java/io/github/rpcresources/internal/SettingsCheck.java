package io.github.rpcresources.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.internal.CallerNaming;
import io.github.rpcresources.advice.internal.SettingsRules;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.policy.internal.MethodRules;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compares the settings with the methods that the app serves and calls, and with what names its callers. */
public final class SettingsCheck {
    private final Supplier<EngineSettings> settings;
    private final MethodRegistry methods;
    private final Batching batching;
    private final PropagationCheck propagation = new PropagationCheck();
    private final Set<String> served = ConcurrentHashMap.newKeySet();
    private final Set<Advice> logged = ConcurrentHashMap.newKeySet();
    private final List<Supplier<List<Advice>>> otherChecks = new CopyOnWriteArrayList<>();
    private volatile BooleanSupplier routesHaveLimits = () -> false;
    private volatile boolean hasCallerResolver;
    private volatile boolean hasServer;
    private volatile CallerNaming httpNaming = CallerNaming.NO_CALLS;

    SettingsCheck(Supplier<EngineSettings> settings, MethodRegistry methods, Batching batching) {
        this.settings = settings;
        this.methods = methods;
        this.batching = batching;
    }

    public PropagationCheck propagation() {
        return propagation;
    }

    public void noteServed(String method) {
        served.add(method);
    }

    public void noteServer() {
        hasServer = true;
    }

    /** Returns whether a server's builder has been wired, or any method has been declared or called. */
    public boolean hasServer() {
        return hasServer || !methods.stats().all().isEmpty();
    }

    /** Returns how many methods are known to be served, leaving out health and reflection. */
    public long servedMethods() {
        return Stream.concat(served.stream(), methods.stats().all().stream().map(MethodStats::name))
                .filter(name -> !MethodRegistry.isHousekeeping(name))
                .distinct()
                .count();
    }

    public void noteRoutes(BooleanSupplier haveLimits) {
        routesHaveLimits = haveLimits;
    }

    /** Adds a check of settings from outside core. It is asked each time that the findings are read. */
    public void add(Supplier<List<Advice>> check) {
        otherChecks.add(check);
    }

    public void noteCallerResolver() {
        hasCallerResolver = true;
    }

    public void noteHttpAdmission(boolean hasResolver) {
        httpNaming = hasResolver ? CallerNaming.NAMED : CallerNaming.UNNAMED;
    }

    /** Logs each finding. Call it once every server has said what it serves. */
    public void warn() {
        log(methodFindings());
        warnOfCallers();
        propagation.warn();
    }

    /** Logs the findings about callers, which concern an app with no gRPC too. Each is logged once. */
    public void warnOfCallers() {
        log(callerFindings().stream().filter(logged::add).toList());
    }

    private static void log(List<Advice> findings) {
        Logger logger = System.getLogger(RpcResources.class.getName());
        findings.forEach(advice -> logger.log(Level.WARNING, advice.finding() + " " + advice.suggestion()));
    }

    /** Returns what the settings in force ask for in vain. */
    public List<Advice> findings() {
        List<Advice> findings = new ArrayList<>(methodFindings());
        findings.addAll(callerFindings());
        findings.addAll(propagation.findings());
        if (batching.missesChannels()) {
            findings.add(SettingsRules.channelsLeftOut());
        }
        otherChecks.forEach(check -> findings.addAll(check.get()));
        return findings;
    }

    private List<Advice> callerFindings() {
        EngineSettings inForce = settings.get();
        if (!inForce.slots().fairShare()) {
            return SettingsRules.idleWeights(inForce.callers()).stream().toList();
        }
        List<Advice> findings = new ArrayList<>();
        SettingsRules.idleFairShare(inForce.methods(), inForce.slots().limited() || routesHaveLimits.getAsBoolean())
                .ifPresent(findings::add);
        if (inForce.cpu().callerHeader() == null) {
            SettingsRules.unnamedCallers(grpcNaming(), httpNaming).ifPresent(findings::add);
        }
        return findings;
    }

    private CallerNaming grpcNaming() {
        if (hasCallerResolver) {
            return CallerNaming.NAMED;
        }
        return served.isEmpty() ? CallerNaming.NO_CALLS : CallerNaming.UNNAMED;
    }

    private List<Advice> methodFindings() {
        EngineSettings inForce = settings.get();
        MethodRules rules = inForce.methods();
        boolean isClientOnly = served.isEmpty()
                && methods.stats().all().isEmpty()
                && !batching.clientMethods().isEmpty();
        if (served.isEmpty() && !isClientOnly) {
            return List.of(); // With nothing to compare with, no match can be called wrong.
        }
        Set<String> known = new TreeSet<>(served);
        known.addAll(batching.clientMethods());
        methods.stats().all().forEach(method -> known.add(method.name()));
        List<Advice> findings = new ArrayList<>(SettingsRules.unmatched(rules, known));
        if (!isClientOnly) {
            if (!propagation.isOn()) {
                SettingsRules.idlePriorities(rules, inForce.slots().limited()).ifPresent(findings::add);
            }
            SettingsRules.idlePacing(rules, inForce.slots()).ifPresent(findings::add);
            if (!inForce.cpu().enabled()) {
                SettingsRules.unmeasuredBudgets(rules).ifPresent(findings::add);
            }
        }
        return findings;
    }
}
