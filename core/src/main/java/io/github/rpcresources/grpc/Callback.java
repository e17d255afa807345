package io.github.rpcresources.grpc;

import io.grpc.ServerCall;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** One of a listener's callbacks, kept to be delivered later. */
record Callback(Kind kind, @Nullable Object argument) {
    static final Callback HALF_CLOSE = new Callback(Kind.HALF_CLOSE, null);
    static final Callback READY = new Callback(Kind.READY, null);

    /** Each has a body of its own. With a switch, the JIT compiler would compile all of the app's callbacks into each one. */
    enum Kind {
        MESSAGE {
            @Override
            @SuppressWarnings("unchecked") // The argument is one of the call's requests.
            <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument) {
                listener.onMessage((Q) argument);
            }
        },
        HALF_CLOSE {
            @Override
            <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument) {
                listener.onHalfClose();
            }
        },
        READY {
            @Override
            <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument) {
                listener.onReady();
            }
        },
        EVENT {
            @Override
            <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument) {
                CallEvents.deliver(listener, argument);
            }
        },
        CANCEL {
            @Override
            <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument) {
                listener.onCancel();
            }
        },
        COMPLETE {
            @Override
            <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument) {
                listener.onComplete();
            }
        };

        /** Returns whether a handler may do its work in such a callback. */
        boolean isWork() {
            return this == MESSAGE || this == HALF_CLOSE || this == READY;
        }

        boolean isLast() {
            return this == CANCEL || this == COMPLETE;
        }

        abstract <Q> void deliver(ServerCall.Listener<Q> listener, @Nullable Object argument);
    }

    static Callback keep(Kind kind, @Nullable Object argument) {
        return new Callback(kind, kind == Kind.MESSAGE ? BufferedRequestStream.keep(argument) : argument);
    }

    /** Returns whether these show that a call's one request is complete. A second request says so too. */
    static boolean completeTheRequest(Collection<Callback> callbacks) {
        int requests = 0;
        for (Callback callback : callbacks) {
            if (callback.kind == Kind.HALF_CLOSE || (callback.kind == Kind.MESSAGE && ++requests == 2)) {
                return true;
            }
        }
        return false;
    }
}
