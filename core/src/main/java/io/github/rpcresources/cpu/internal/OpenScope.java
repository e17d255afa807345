package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuScope;

/** The handle of an account that a thread has entered. It shields the thread's stack from a second close, or one from another thread. */
final class OpenScope implements CpuScope {
    private final Ledger ledger;
    private final AccountStack accountStack;
    private final Account account;
    private int mark;

    OpenScope(Ledger ledger, Account account) {
        this.ledger = ledger;
        this.accountStack = ledger.accountStack();
        this.account = account;
        this.mark = ledger.isEnabled() ? accountStack.enter(account) : ledger.carry(accountStack, account);
    }

    @Override
    public void close() {
        if (accountStack.isCurrent() && accountStack.isOpen(mark, account)) {
            ledger.leave(accountStack, mark);
            mark = AccountStack.UNCHANGED;
        }
    }
}
