package dev.penstock.internal.parts.replica;

/**
 * How many replicas must have a commit's new parts before the commit is made.
 *
 * @param quorum the copies without which it fails, or {@link #MAJORITY}
 * @param toAll whether every replica in reach gets one, rather than just enough of them
 */
public record ReplicationPolicy(long quorum, boolean toAll) {
    public static final long MAJORITY = -1;

    /** For parts that replace others. They can be large, and no query should have to wait for one. */
    public static final ReplicationPolicy EVERYWHERE = new ReplicationPolicy(0, true);

    public static ReplicationPolicy withQuorum(long quorum) {
        return new ReplicationPolicy(quorum, false);
    }

    long required(int replicas) {
        return quorum == MAJORITY ? replicas / 2 + 1 : quorum;
    }
}
