package dev.penstock.internal.table.merge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an OPTIMIZE asks of a merge beyond the engine's rule.
 *
 * @param distinctBy of the rows that agree in these columns, only the first stays
 * @param cleansUp whether the rows that FINAL hides are removed. That is safe only in a merge of a whole partition
 */
public record MergeOptions(@Nullable List<String> distinctBy, boolean cleansUp) {
    public static final MergeOptions NONE = new MergeOptions(null, false);

    boolean removesRows() {
        return distinctBy != null || cleansUp;
    }
}
