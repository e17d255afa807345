package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuScope;

/** The handle of an account that a thread has entered. It shields the thread's stack from a second close, or one from another thread. */
final class OpenScope implements CpuScope {
    private final Ledger ledger;
    private final ThreadBiller biller;
    private final Account account;
    private int mark;

    OpenScope(Ledger ledger, Account account) {
        this.ledger = ledger;
        this.biller = ledger.biller();
        this.account = account;
        this.mark = ledger.isEnabled() ? biller.enter(account) : ledger.carry(biller, account);
    }

    @Override
    public void close() {
        if (biller.isCurrent() && biller.isOpen(mark, account)) {
            ledger.leave(biller, mark);
            mark = ThreadBiller.UNCHANGED;
        }
    }
}
