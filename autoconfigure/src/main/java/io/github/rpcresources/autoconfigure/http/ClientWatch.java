package io.github.rpcresources.autoconfigure.http;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Passes on to a servlet request's slot what its streams see. Until the request is admitted, it does nothing. */
final class ClientWatch {
    /** The request attribute that holds it. */
    static final String ATTRIBUTE = ClientWatch.class.getName();

    private volatile @Nullable AdmittedRequest admitted;

    /** A request's body, as it is being read. */
    interface Body {
        boolean hasMoreAtHand() throws IOException;
    }

    void passOnTo(AdmittedRequest request) {
        admitted = request;
    }

    void setWaiting(boolean waiting) {
        AdmittedRequest request = admitted;
        if (request != null) {
            request.slot().setWaitingForClient(waiting);
        }
    }

    boolean hasLostItsSlot() {
        AdmittedRequest request = admitted;
        return request != null && request.slot().hasLapsed();
    }

    /** A slot that was taken in case the body had ended goes back, if the next read has to wait for more of it. */
    void beforeReading(Body body) throws IOException {
        AdmittedRequest request = admitted;
        if (request != null && request.slot().isRegainedEarly() && !body.hasMoreAtHand()) {
            request.slot().lapse();
        }
    }

    /**
     * Blocks until the request has a slot again, if it lost its own while its body came. An interrupt ends the wait.
     *
     * @param ended false if more of the body may be to come
     */
    void onBodyRead(boolean ended) {
        AdmittedRequest request = admitted;
        if (request == null || !request.slot().hasLapsed()) {
            return;
        }
        try {
            request.slot().regain(ended).get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new IllegalStateException("A wait for a turn ends with a grant", e);
        }
    }

    void onCommit(@Nullable String contentType) {
        AdmittedRequest request = admitted;
        if (request != null) {
            request.onCommit(contentType);
        }
    }
}
