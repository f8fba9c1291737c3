package dev.penstock.internal.sql.plan;

import java.util.List;
import java.util.Optional;

/** Reads the row groups of a table in which the first rows of some order most likely lie. */
public interface ScanSampler {
    ScanSampler NONE = (condition, order, rows) -> Optional.empty();

    record ColumnOrder(String column, boolean descending) {}

    /**
     * At least so many rows, of those row groups in which a row may pass the condition. Empty if that would be a large share of
     * them, so that reading them first would not pay.
     */
    Optional<Relation> sample(ScanCondition condition, List<ColumnOrder> order, long rows);
}
