package dev.penstock.internal.sql.aggregate.sketch;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.AggregateKernel;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges written states into a written state. In a merge of parts most keys have one row, so a group's only state is
 * passed on without being read.
 */
public record SketchStateMerger(Supplier<? extends Sketch> empty, boolean isOrderSensitive)
        implements AggregateKernel<SketchStateMerger.Group> {
    private static final byte[] NO_STATE = {};

    /** Holds the bytes of one state until a second comes, and from then on a sketch. */
    public static final class Group {
        private byte[] only = NO_STATE;
        private @Nullable Sketch sketch;
    }

    @Override
    public Group newState() {
        return new Group();
    }

    @Override
    public Rows<Group> read(Column values) {
        return (group, from, to) -> {
            for (int row = from; row < to; row++) {
                add(group, (BytesColumn) values, row);
            }
        };
    }

    private void add(Group group, BytesColumn states, int row) {
        Sketch sketch = group.sketch;
        if (sketch == null && group.only.length == 0) {
            group.only = Arrays.copyOfRange(states.data(), states.start(row), states.end(row));
            return;
        }
        if (sketch == null) {
            sketch = empty.get();
            SketchStateReader.merge(BytesColumn.ofWidth(group.only, group.only.length, 1), 0, sketch);
            group.sketch = sketch;
            group.only = NO_STATE;
        }
        SketchStateReader.merge(states, row, sketch);
    }

    @Override
    public void merge(Group group, Group other) {
        BytesColumn written = new BytesColumn();
        finish(other, written);
        add(group, written, 0);
    }

    @Override
    public long sizeBytes(Group group) {
        return group.sketch == null ? group.only.length : group.sketch.sizeBytes();
    }

    @Override
    public void finish(Group group, Column results) {
        if (group.sketch == null) {
            ((BytesColumn) results).add(group.only, 0, group.only.length);
        } else {
            SketchStateWriter.append(group.sketch, (BytesColumn) results);
        }
    }
}
