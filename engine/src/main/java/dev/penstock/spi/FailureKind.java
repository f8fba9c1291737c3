package dev.penstock.spi;

import dev.penstock.PenstockException;

/**
 * Whose fault a failure is, which decides whether the work is tried again and whether a message is blamed. The place
 * that raises the failure sets the kind: by its {@link ErrorCode}, by throwing a {@code DataException}, or by naming
 * the kind. Code that catches a failure asks for its kind, and keeps no list of codes.
 */
public enum FailureKind {
    /** The rows are at fault, so trying again cannot help. Only this kind blames a message. */
    DATA,

    /** The statement, a setting or a definition is at fault, and fails until someone changes it. */
    USER,

    /**
     * Penstock is at fault: a bug, or too little memory or room in a commit. A message may have set it off, so the
     * consumer retries with smaller blocks. It blames no message, but an operator may skip one.
     */
    INTERNAL,

    /** Something that the work needs is unavailable: Kafka, a replica, a disk, another table's rows. */
    OUTAGE,

    /** An outage of one attempt, which lost to another commit or could not write. It changed nothing. */
    TRANSIENT,

    /**
     * An outage of this node: it has lost the store, or was told to stop. That says nothing about the work itself, so
     * it is never recorded as the result of a statement that was given ON CLUSTER.
     */
    INTERRUPTED;

    /** Whatever is not a {@link PenstockException} was not foreseen, and so is Penstock's fault. */
    public static FailureKind of(Throwable failure) {
        return failure instanceof PenstockException known ? known.kind() : INTERNAL;
    }
}
