package io.github.rpcresources.batching.internal;

/** Brackets a run of messages delivered in one go, their parsing included. Both calls come on the call's executor. */
public interface DrainListener {
    DrainListener NONE = new DrainListener() {
        @Override
        public void drainStarted() {}

        @Override
        public void drainEnded() {}
    };

    void drainStarted();

    void drainEnded();
}
