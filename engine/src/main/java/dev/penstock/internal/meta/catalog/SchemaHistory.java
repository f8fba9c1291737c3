package dev.penstock.internal.meta.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.penstock.internal.base.type.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The history of a table's stored columns. A part records the version that it was written in, and that version's entry
 * here maps the file's columns to today's, so ALTER need not rewrite the part.
 *
 * @param version that of new parts
 * @param fieldIds present exactly if the table has {@code iceberg = 1}
 */
public record SchemaHistory(
        int version,
        Map<Integer, List<FileColumn>> earlier,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable FieldIds fieldIds) {
    public static final SchemaHistory FIRST = new SchemaHistory(0, Map.of(), null);

    /** The latest versions stay even if no part has them, since an INSERT that still runs may bring one. */
    private static final int ALWAYS_KEPT = 16;

    /**
     * A column of a file.
     *
     * @param type the last that the values had as they lie there: a change of time zone, say, rewrites nothing
     * @param currentName null once the column is dropped, so that a later one of the same name does not see its values
     */
    public record FileColumn(
            String name, String type, @Nullable String currentName) {}

    /**
     * Starts a version.
     *
     * @param fields the stored columns until now
     * @param successors the next name of each of those that stays
     */
    public SchemaHistory next(List<Field> fields, Map<String, String> successors) {
        Map<Integer, List<FileColumn>> all = new TreeMap<>(earlier);
        all.put(
                version,
                fields.stream()
                        .map(field -> new FileColumn(field.name(), field.type().toString(), field.name()))
                        .toList());
        Map<String, String> types = fields.stream()
                .collect(Collectors.toMap(Field::name, field -> field.type().toString()));
        all.replaceAll((number, columns) -> columns.stream()
                .map(column -> column.currentName() == null
                        ? column
                        : new FileColumn(
                                column.name(),
                                requireNonNull(types.get(column.currentName())),
                                successors.get(column.currentName())))
                .toList());
        return new SchemaHistory(version + 1, all, fieldIds);
    }

    /** Without the old versions that none of the parts has. */
    public SchemaHistory retainingVersionsOf(Stream<Part> parts) {
        Set<Integer> used = parts.map(Part::schemaVersion).collect(Collectors.toSet());
        Map<Integer, List<FileColumn>> kept = new TreeMap<>(earlier);
        kept.keySet().removeIf(number -> number < version - ALWAYS_KEPT && !used.contains(number));
        return new SchemaHistory(version, kept, fieldIds);
    }

    SchemaHistory withTypes(UnaryOperator<String> change) {
        Map<Integer, List<FileColumn>> all = new TreeMap<>(earlier);
        all.replaceAll((number, columns) -> columns.stream()
                .map(column -> new FileColumn(column.name(), change.apply(column.type()), column.currentName()))
                .toList());
        return new SchemaHistory(version, all, fieldIds);
    }

    /** No part of these versions can be committed afterwards. */
    public SchemaHistory without(Set<Integer> versions) {
        Map<Integer, List<FileColumn>> kept = new TreeMap<>(earlier);
        kept.keySet().removeAll(versions);
        return new SchemaHistory(version, kept, fieldIds);
    }

    public SchemaHistory withFieldIds(@Nullable FieldIds ids) {
        return new SchemaHistory(version, earlier, ids);
    }

    /** Whether a column has had its name since the version, rather than taken it over from another. */
    public boolean hasKept(String column, int partVersion) {
        return partVersion == version
                || earlier.getOrDefault(partVersion, List.of()).stream()
                        .anyMatch(written -> written.name().equals(column) && column.equals(written.currentName()));
    }

    public boolean canRead(int partVersion) {
        return partVersion == version || earlier.containsKey(partVersion);
    }
}
