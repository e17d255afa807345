package io.github.rpcresources.cpu;

/** What an operator's cancel would do to a running call, besides telling its client. */
public enum CancelEffect {
    /** Its work stops at its next checkpoint. */
    STOPS_WORK,
    /** Its method has {@code on-cancel: continue}. */
    WORK_GOES_ON
}
