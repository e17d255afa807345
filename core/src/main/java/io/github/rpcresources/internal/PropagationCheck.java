package io.github.rpcresources.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Names;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Compares the settings for sending priorities on with the channels that have been wired. An app may make a channel at
 * any time, so a finding is of the moment, and goes when its channel comes.
 */
public final class PropagationCheck {
    private static final String PRIORITY = "rpc-resources.slots.propagate-priority";
    private static final String EXCEPT = "rpc-resources.slots.propagate-except";
    private static final int MAX_NAMES_SHOWN = 20;

    // All guarded by this.
    private final Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> excepted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> sending = new TreeSet<>();
    private boolean anyChannel;
    private boolean warned;

    /** Written under the lock, and read for each request. */
    private volatile boolean on;

    PropagationCheck() {}

    /** Notes what the app has asked for. */
    public synchronized void expect(boolean propagation, List<String> except) {
        if (propagation) {
            on = true;
        }
        except.stream().map(String::strip).filter(name -> !name.isEmpty()).forEach(listed::add);
    }

    public boolean isOn() {
        return on;
    }

    /** Notes a channel that was wired with propagation on. */
    public synchronized void noteChannel(@Nullable String name, boolean isExcepted) {
        anyChannel = true;
        if (name != null && isExcepted) {
            excepted.add(name);
        } else if (name != null && sending.size() < MAX_NAMES_SHOWN) {
            sending.add(Names.clean(name));
        }
    }

    /** Logs each finding, the first time that it is called. */
    public void warn() {
        synchronized (this) {
            if (warned) {
                return;
            }
            warned = true;
        }
        Logger logger = System.getLogger(RpcResources.class.getName());
        findings().forEach(advice -> logger.log(Level.WARNING, advice.finding() + " " + advice.suggestion()));
    }

    synchronized List<Advice> findings() {
        List<Advice> findings = new ArrayList<>();
        if (!on) {
            if (!listed.isEmpty()) {
                findings.add(new Advice(
                        EXCEPT,
                        EXCEPT + " has no effect, since no channel sends a priority.",
                        "Set " + PRIORITY + " to a header's name, or remove the setting."));
            }
            return findings;
        }
        if (!anyChannel) {
            findings.add(new Advice(
                    PRIORITY,
                    PRIORITY + " is set, but no channel has been wired so far, so no call carries a priority.",
                    "Make channels with Boot's or net.devh's gRPC client starter, or pass their builders to"
                            + " GrpcResources.install. Nothing is wrong if the app makes them later."));
        }
        listed.stream().filter(name -> !excepted.contains(name)).forEach(name -> findings.add(unmatched(name)));
        return findings;
    }

    private Advice unmatched(String name) {
        return new Advice(
                EXCEPT,
                EXCEPT + " names '" + Names.clean(name) + "', but no channel so far has that name.",
                (sending.isEmpty() ? "" : "Among those that send a priority are: " + String.join(", ", sending) + ". ")
                        + "Write the name that the channel is made with, unless the app makes it later.");
    }
}
