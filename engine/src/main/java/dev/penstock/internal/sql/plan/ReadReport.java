package dev.penstock.internal.sql.plan;

import com.google.common.collect.Maps;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.spi.RowsAndBytes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a query reads of one table, for EXPLAIN and for the counts of rows and bytes read.
 *
 * @param parts the names of the parts that are read
 * @param steps what left the other parts and row groups out
 * @param columnBytes the compressed bytes of each column, in the row groups that are read
 * @param countedRows how many of the rows count against a limit. It may have to read some, and may stop beyond the allowance that it is given
 */
public record ReadReport(
        String table,
        List<String> parts,
        int allParts,
        List<Step> steps,
        long rows,
        Map<Variable, Long> columnBytes,
        LongUnaryOperator countedRows) {
    /** A read that counts for all its rows. */
    public ReadReport(
            String table,
            List<String> parts,
            int allParts,
            List<Step> steps,
            long rows,
            Map<Variable, Long> columnBytes) {
        this(table, parts, allParts, steps, rows, columnBytes, allowance -> rows);
    }

    public record Kept(int after, int before) {}

    /** One way of skipping. It has no row groups if it looks only at whole parts. */
    public record Step(String title, Kept parts, @Nullable Kept rowGroups) {}

    /** The same read after a further step, which has left some rows of some parts. The bytes shrink in proportion. */
    public ReadReport narrowedBy(String title, List<String> keptParts, long keptRows) {
        Step step = new Step(title, new Kept(keptParts.size(), parts.size()), null);
        return new ReadReport(
                table,
                keptParts,
                allParts,
                Stream.concat(steps.stream(), Stream.of(step)).toList(),
                keptRows,
                Map.copyOf(Maps.transformValues(columnBytes, bytes -> (long) ((double) bytes * keptRows / rows))));
    }

    /** The same read, in which the bytes of some columns count wherever another variable is used. */
    public ReadReport readThrough(Variable other, Set<Variable> columns) {
        Map<Variable, Long> bytes = new HashMap<>();
        columnBytes.forEach((column, size) -> bytes.merge(columns.contains(column) ? other : column, size, Long::sum));
        return new ReadReport(table, parts, allParts, steps, rows, bytes, countedRows);
    }

    public RowsAndBytes size(UsedVariables used) {
        return new RowsAndBytes(
                rows,
                columnBytes.entrySet().stream()
                        .filter(column -> used.contains(column.getKey()))
                        .mapToLong(Map.Entry::getValue)
                        .sum());
    }
}
