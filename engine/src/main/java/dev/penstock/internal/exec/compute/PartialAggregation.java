package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The groups that one thread at a time adds rows to, with a state of each aggregate for each. */
final class PartialAggregation {
    /** What {@link #add} gives for a row that was added to a group that had rows before. */
    static final long ADDED = -1;
    /** What {@link #add} gives for a row that there was no memory for. */
    static final long LEFT_OUT = -2;

    /** The arguments of one aggregate for some rows. */
    record Input(Column values, @Nullable LongColumn conditions) {}

    private final int index;
    private final List<GroupStates<?>> aggregates;
    private final AggregateStateMemory memory;
    private final GroupNumbers numbers = new GroupNumbers();
    private final AtomicBoolean inUse = new AtomicBoolean(true);
    private volatile Thread lastUser = Thread.currentThread();

    /** For each key's number, the index of its group plus one, or 0 before its first row. */
    private int[] groupOfNumber = new int[1];
    /** For each group, the last batch that had one of its rows. */
    private int[] lastBatches = new int[1];

    private int groupCount;
    private int batch;

    private long stateBytes;
    private long reportedBytes;

    /** It begins in use by the calling thread. */
    PartialAggregation(int index, List<GroupStates<?>> aggregates, AggregateStateMemory memory) {
        this.index = index;
        this.aggregates = aggregates;
        this.memory = memory;
    }

    /** A handle names one group of one partial aggregation. */
    static int indexOf(long handle) {
        return (int) (handle >>> Integer.SIZE);
    }

    static int groupOf(long handle) {
        return (int) handle;
    }

    boolean wasLastUsedByThisThread() {
        return lastUser == Thread.currentThread();
    }

    boolean tryAcquire() {
        boolean acquired = inUse.compareAndSet(false, true);
        if (acquired) {
            lastUser = Thread.currentThread();
        }
        return acquired;
    }

    void release() {
        inUse.set(false);
    }

    /** Returns for each row the handle of its group if it is the group's first, and otherwise what became of it. */
    long[] add(List<GroupNumbers.Key> keys, List<Input> inputs, int rowCount) {
        long[] outcomes = new long[rowCount];
        if (!memory.allowsGrowth()) {
            Arrays.fill(outcomes, LEFT_OUT);
            return outcomes;
        }
        int[] groups = numbers.of(keys, rowCount, memory.allowsNewGroups());
        if (groupOfNumber.length < numbers.limit()) {
            groupOfNumber = Arrays.copyOf(groupOfNumber, 2 * numbers.limit());
        }
        int[] changed = findGroups(groups, outcomes);
        stateBytes -= sizeBytes(changed);
        for (int i = 0; i < aggregates.size(); i++) {
            aggregates.get(i).add(groups, inputs.get(i).values(), inputs.get(i).conditions());
        }
        stateBytes += sizeBytes(changed);
        report(stateBytes + numbers.sizeBytes() + (long) Integer.BYTES * (groupOfNumber.length + lastBatches.length));
        return outcomes;
    }

    /** Replaces each key's number with the index of its group, and returns the different groups. */
    private int[] findGroups(int[] groups, long[] outcomes) {
        int[] changed = new int[groups.length];
        int changedCount = 0;
        batch++;
        Arrays.fill(outcomes, ADDED);
        for (int from = 0, to; from < groups.length; from = to) {
            to = EqualNumberRuns.end(groups, from);
            int number = groups[from];
            if (number == GroupNumbers.UNKNOWN) {
                Arrays.fill(outcomes, from, to, LEFT_OUT);
                continue;
            }
            int group = groupOfNumber[number] - 1;
            if (group < 0) {
                group = addGroup(number);
                outcomes[from] = (long) index << Integer.SIZE | group;
            }
            if (lastBatches[group] != batch) {
                lastBatches[group] = batch;
                changed[changedCount++] = group;
            }
            Arrays.fill(groups, from, to, group);
        }
        return Arrays.copyOf(changed, changedCount);
    }

    private int addGroup(int number) {
        if (groupCount == lastBatches.length) {
            lastBatches = Arrays.copyOf(lastBatches, 2 * groupCount);
        }
        for (GroupStates<?> states : aggregates) {
            states.addGroup();
            stateBytes += states.sizeBytes(groupCount);
        }
        groupOfNumber[number] = ++groupCount;
        return groupCount - 1;
    }

    private long sizeBytes(int[] groups) {
        long bytes = 0;
        for (GroupStates<?> states : aggregates) {
            for (int group : groups) {
                bytes += states.sizeBytes(group);
            }
        }
        return bytes;
    }

    private void report(long bytes) {
        if (bytes != reportedBytes) {
            memory.add(bytes - reportedBytes);
            reportedBytes = bytes;
        }
    }

    void giveMemoryBack() {
        report(0);
    }
}
