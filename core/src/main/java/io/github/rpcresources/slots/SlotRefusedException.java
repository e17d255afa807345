package io.github.rpcresources.slots;

/** A pool gave no slot. It carries no stack trace, since refusing must stay cheap under overload. */
public final class SlotRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final RefusalReason reason;

    /** Creates a refusal by the pool of this name. */
    public SlotRefusedException(String pool, RefusalReason reason) {
        super("Pool '" + pool + "' refused a slot (" + reason.key() + "): " + reason.description(), null, true, false);
        this.reason = reason;
    }

    /** Returns why the pool refused. */
    public RefusalReason reason() {
        return reason;
    }
}
