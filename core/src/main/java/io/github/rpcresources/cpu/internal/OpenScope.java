package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuScope;

/** The handle of a named scope. It shields the thread's stack from a second close, or one from another thread. */
final class OpenScope implements CpuScope {
    private final ThreadMeter meter;
    private final Account account;
    private int mark;

    OpenScope(ThreadMeter meter, Account account) {
        this.meter = meter;
        this.account = account;
        this.mark = meter.enter(account);
    }

    @Override
    public void close() {
        if (meter.isCurrent() && meter.isOpen(mark, account)) {
            meter.exit(mark);
            mark = ThreadMeter.UNCHANGED;
        }
    }
}
