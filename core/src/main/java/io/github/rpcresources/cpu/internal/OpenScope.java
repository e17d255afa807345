package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuScope;

/** The handle of a named scope. It shields the thread's stack from a second close, or one from another thread. */
final class OpenScope implements CpuScope {
    private final ThreadBiller biller;
    private final Account account;
    private int mark;

    OpenScope(ThreadBiller biller, Account account) {
        this.biller = biller;
        this.account = account;
        this.mark = biller.enter(account);
    }

    @Override
    public void close() {
        if (biller.isCurrent() && biller.isOpen(mark, account)) {
            biller.exit(mark);
            mark = ThreadBiller.UNCHANGED;
        }
    }
}
