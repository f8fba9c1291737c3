package dev.penstock.internal.exec.duckdb;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.ParquetFieldNames;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.duckdb.vector.DuckDbLiterals;
import dev.penstock.internal.exec.duckdb.vector.DuckDbTypes;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Writes the SQL that reads ranges of some files. DuckDB skips row groups and pages by a condition on the row number alone, but
 * not by one that also names the file. So only neighbouring files with the same ranges share a scan.
 */
record PartScanWriter(PartScan scan, JavaInputs inputs) {
    /** Each row that is read is tested against all the ranges of its scan. */
    private static final int MOST_RANGES = 16;

    /** The scan has at least one file. */
    String write() {
        List<ScannedFile> files = scan.files();
        List<String> selects = new ArrayList<>();
        for (int first = 0, end = 0; first < files.size(); first = end) {
            Optional<List<RowRange>> rows = files.get(first).rows();
            // A file's ranges may take several scans, and its rows must stay together.
            boolean isShared = rows.map(List::size).orElse(0) <= MOST_RANGES;
            do {
                end++;
            } while (isShared && end < files.size() && files.get(end).rows().equals(rows));
            String select = select(first, end);
            if (rows.isEmpty()) {
                selects.add(select);
            } else {
                Lists.partition(rows.get(), MOST_RANGES).forEach(ranges -> selects.add(select + where(ranges)));
            }
        }
        return String.join(" UNION ALL ", selects);
    }

    private String select(int firstFile, int endFile) {
        List<String> names =
                ParquetFieldNames.of(scan.fields().stream().map(Field::name).toList());
        StringJoiner columns = new StringJoiner(", ").setEmptyValue("0");
        List<ScannedFile> files = scan.files().subList(firstFile, endFile);
        boolean isIceberg = files.get(0).layout() == PartLayout.ICEBERG;
        // DuckDB finds the bounds of a single file by itself.
        boolean needsBounds = files.size() > 1 || isIceberg;
        StringJoiner statistics = new StringJoiner(", ", ", column_statistics = MAP{", "}").setEmptyValue("");
        scan.variables().forEach((index, variable) -> {
            String column = DuckDbTypes.quote(names.get(index));
            Type type = scan.fields().get(index).type();
            Optional<ScanStatistics> bounds = needsBounds ? ScanStatistics.of(files, index, type) : Optional.empty();
            if (files.size() > 1) {
                bounds.ifPresent(known -> statistics.add(DuckDbLiterals.string(names.get(index)) + ": " + known.sql()));
            }
            columns.add((isIceberg ? new IcebergColumnWriter(inputs).write(column, type, bounds) : column) + " AS "
                    + TermSqlWriter.name(variable));
        });
        if (scan.sequence() != null) {
            columns.add("((CAST(file_index AS BIGINT) + %d) << %d) + file_row_number AS %s"
                    .formatted(firstFile, PartScan.ROW_BITS, TermSqlWriter.name(scan.sequence())));
        }
        String paths = files.stream()
                .map(file -> DuckDbLiterals.string(file.path().toString()))
                .collect(joining(", "));
        // The option makes the row number an ordinary column. DuckDB 2.0 has an internal error if a condition on the
        // virtual one lies under a LIMIT, for which it reads some columns late.
        String options = files.get(0).rows().isPresent() || scan.sequence() != null ? ", file_row_number = true" : "";
        return "SELECT " + columns + " FROM read_parquet([" + paths + "], hive_partitioning = false" + options
                + statistics + ")";
    }

    private static String where(List<RowRange> ranges) {
        return ranges.stream()
                .map(range -> "file_row_number BETWEEN " + range.first() + " AND " + (range.end() - 1))
                .collect(joining(" OR ", " WHERE ", ""));
    }
}
