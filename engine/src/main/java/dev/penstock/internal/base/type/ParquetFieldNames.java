package dev.penstock.internal.base.type;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The names of columns and of tuples' elements in a part. */
public final class ParquetFieldNames {
    /** Columns that DuckDB's Parquet reader adds by itself. */
    private static final Set<String> RESERVED = Set.of("filename", "file_index", "file_row_number");

    private static final Pattern CONTROLS = Pattern.compile("\\p{Cntrl}");

    private ParquetFieldNames() {}

    /** The users' names, with underscores after any that DuckDB, which ignores case, would take for another. */
    public static List<String> of(List<String> names) {
        Set<String> taken = new HashSet<>(RESERVED);
        List<String> stored = new ArrayList<>();
        for (String name : names) {
            String candidate = CONTROLS.matcher(name).replaceAll("_");
            while (!taken.add(candidate.toLowerCase(Locale.ROOT))) {
                candidate += "_";
            }
            stored.add(candidate);
        }
        return stored;
    }
}
