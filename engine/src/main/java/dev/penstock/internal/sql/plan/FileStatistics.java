package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import java.util.List;
import java.util.stream.Stream;

/** What the footer of a scanned file says about its values. */
public interface FileStatistics {
    FileStatistics NONE = (field, rows) -> Stream.of(ValueRange.UNKNOWN);

    /** The field's range in each row group that holds some of the rows. */
    Stream<ValueRange> ranges(int field, List<RowRange> rows);
}
