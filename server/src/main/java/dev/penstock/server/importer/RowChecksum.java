package dev.penstock.server.importer;

import static java.util.stream.Collectors.joining;

import dev.penstock.server.importer.ImportSqlEndpoint.StoredColumn;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A count of rows and a sum of their hashes, which ClickHouse and Penstock compute alike, in any order of the rows. */
record RowChecksum(List<StoredColumn> columns) {
    private static final Pattern STATE = Pattern.compile("\\bAggregateFunction\\(");
    private static final Pattern DYNAMIC = Pattern.compile("\\b(JSON|Dynamic|Variant)\\b");

    /** The functions whose result for one state has the same bytes on both servers, as no set order or rounding shapes it. */
    private static final Pattern EXACT_STATE = Pattern.compile("AggregateFunction\\((\\d+, )?"
            + "(count|sum|sumWithOverflow|min|max|any|anyLast|argMin|argMax|uniq|uniqExact|uniqHLL12|uniqCombined|uniqCombined64"
            + "|groupBitAnd|groupBitOr|groupBitXor|groupArray)(If|Array)*[,()]");

    /** @param rows a table, with any WHERE */
    String of(ImportSqlEndpoint server, String rows) throws IOException {
        String values = Stream.concat(Stream.of("0"), columns.stream().flatMap(column -> hashed(column).stream()))
                .collect(joining(", "));
        return server.run("SELECT count(), sum(cityHash64(formatRow('RowBinary', %s))) FROM %s FORMAT TabSeparated"
                        .formatted(values, rows))
                .strip()
                .replace("\t", " rows with the checksum ");
    }

    static long rowCount(String checksum) {
        return Long.parseLong(checksum.substring(0, checksum.indexOf(' ')));
    }

    /** Two states can give the same result and still differ. */
    boolean seesEveryChange() {
        return columns.stream().noneMatch(column -> STATE.matcher(column.type()).find());
    }

    List<StoredColumn> leftOut() {
        return columns.stream().filter(column -> hashed(column).isEmpty()).toList();
    }

    /** The bytes of a state, or of a value with a changing shape, depend on who wrote them. */
    private static Optional<String> hashed(StoredColumn column) {
        String name = SqlQuoting.backquoted(column.name());
        if (STATE.matcher(column.type()).find()) {
            return Optional.of("finalizeAggregation(" + name + ")")
                    .filter(unused -> EXACT_STATE.matcher(column.type()).lookingAt());
        }
        return Optional.of(DYNAMIC.matcher(column.type()).find() ? "ifNull(toString(" + name + "), '')" : name);
    }
}
