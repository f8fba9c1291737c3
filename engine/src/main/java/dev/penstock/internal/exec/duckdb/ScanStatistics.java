package dev.penstock.internal.exec.duckdb;

import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The bounds of the columns of a scan, over all its files. DuckDB knows them only for a scan of one file. With them it groups
 * small integers without hashing, narrows keys, and leaves out checks for overflow.
 *
 * @param least of the values that are not NULL, in the {@link ValueOrder} of the type
 */
record ScanStatistics(Type type, long least, long greatest, boolean mayHaveNulls) {
    private static final Set<TypeKind> KINDS =
            EnumSet.of(TypeKind.INTEGER, TypeKind.IPV4, TypeKind.DATE, TypeKind.DATE_TIME);

    /** Empty unless the type is a whole number, a date or a time, and each row group that is read has bounds. */
    static Optional<ScanStatistics> of(List<ScannedFile> files, int field, Type declared) {
        Type type = declared.bare();
        if (!KINDS.contains(type.kind())) {
            return Optional.empty();
        }
        List<ValueRange> ranges = files.stream()
                .flatMap(file -> file.statistics().ranges(field, file.ranges()))
                .toList();
        if (ranges.stream().anyMatch(range -> range.mayHaveValues() && range.least() == null)) {
            return Optional.empty();
        }
        Comparator<Object> order = (left, right) -> ValueOrder.compare(type, left, right);
        List<Object> bounds = ranges.stream()
                .filter(ValueRange::mayHaveValues)
                .flatMap(range -> Stream.of(range.least(), range.greatest()))
                .toList();
        return bounds.isEmpty()
                ? Optional.empty()
                : Optional.of(new ScanStatistics(
                        type,
                        (Long) Collections.min(bounds, order),
                        (Long) Collections.max(bounds, order),
                        ranges.stream().anyMatch(ValueRange::mayHaveNulls)));
    }

    /** As an entry of the option {@code column_statistics}. */
    String sql() {
        return "MAP{'min': '" + text(least) + "', 'max': '" + text(greatest) + "'"
                + (mayHaveNulls ? "}" : ", 'null_count': '0'}");
    }

    private String text(long value) {
        return switch (type.kind()) {
            case INTEGER -> ((IntegerType) type).numberOf(value).toString();
            case DATE -> LocalDate.ofEpochDay(value).toString();
            case DATE_TIME -> Instant.ofEpochSecond(value).toString();
            default -> Long.toString(value);
        };
    }
}
