package io.github.rpcresources.grpc;

import io.grpc.Context;
import io.grpc.Deadline;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Notes what each party to one call sees. Each has its own list, since a wait may change how they interleave. */
final class Witness {
    static final String UNCAUGHT = "uncaught-exception handler";
    static final Context.Key<String> CONTEXT_VALUE = Context.key("principal");

    /** Set by an interceptor to the name of the callback that it is in. */
    static final ThreadLocal<String> CALLBACK = new ThreadLocal<>();

    /** Copied by an executor from whoever submits a task. */
    static final ThreadLocal<String> SUBMITTER = new ThreadLocal<>();

    private final CallShape shape;
    private final Map<String, List<String>> seen = new ConcurrentSkipListMap<>();
    private final Set<String> awaitingLastCallback = ConcurrentHashMap.newKeySet();

    Witness(CallShape shape) {
        this.shape = shape;
    }

    void note(String party, String event) {
        seen.computeIfAbsent(party, name -> new CopyOnWriteArrayList<>()).add(event);
    }

    /** Notes the event with all that the party can tell about where it runs. */
    void noteHere(String party, String event) {
        note(party, event + context() + thread(CALLBACK.get()));
    }

    /** A stream that waited starts inside {@code onReady}, so not in the callback or on the thread that started it. */
    void noteStart(String party) {
        awaitingLastCallback.add(party);
        if (shape.type().clientSendsOneMessage()) {
            noteHere(party, "start");
        } else if (shape.has(CallShape.Interceptor.AUTHENTICATES_ELSEWHERE)) {
            note(party, "start" + context());
        } else {
            note(party, "start" + context() + thread(CALLBACK.get() == null ? null : "any"));
        }
    }

    void noteLastCallback(String party, String event) {
        if (shape.getsALastCallback()) {
            noteHere(party, event);
        }
        awaitingLastCallback.remove(party);
    }

    /** A direct executor swallows an {@code Error}, but a call that waited has left it for a pool. */
    void noteUncaught() {
        if (!shape.isDirect()) {
            note(UNCAUGHT, "got the Error");
        }
    }

    boolean sawEveryLastCallback() {
        return awaitingLastCallback.isEmpty();
    }

    boolean hasHeardFrom(String party) {
        return seen.containsKey(party);
    }

    private static String context() {
        Deadline deadline = Context.current().getDeadline();
        return " context=" + CONTEXT_VALUE.get() + " hoursLeft="
                + (deadline == null ? null : deadline.timeRemaining(TimeUnit.HOURS));
    }

    /** Under a direct executor, a call that waited runs on a pool of ours. */
    private String thread(String callback) {
        String pool =
                shape.isDirect() ? "any" : Thread.currentThread().getName().replaceAll("-\\d+", "");
        return " inside=" + callback + " submitter=" + SUBMITTER.get() + " pool=" + pool;
    }

    List<String> account() {
        return seen.entrySet().stream()
                .flatMap(party -> party.getValue().stream().map(event -> party.getKey() + ": " + event))
                .toList();
    }
}
