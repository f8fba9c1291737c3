package dev.penstock.internal.base.dynamic;

import dev.penstock.internal.base.type.Field;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The paths that a part stores in columns of their own, which follow the table's columns in its file. Such a column is NULL
 * where its path is missing or has another type. All other values stay in the buckets.
 *
 * @param paths in {@link ShreddedPath#ORDER}
 * @param mixed those of the paths that have another type in some row
 */
public record Shredding(List<ShreddedPath> paths, Set<ShreddedPath> mixed) {
    public static final Shredding NONE = new Shredding(List.of(), Set.of());

    /** The fields of the file: the table's, and then one for each path. */
    public List<Field> fileFields(List<Field> fields) {
        return Stream.concat(
                        fields.stream(),
                        paths.stream()
                                .map(each -> new Field(
                                        fields.get(each.column()).name() + "." + each.path(),
                                        each.type().nullable())))
                .toList();
    }

    /** The paths of each JSON column that has any, by its index. */
    public SortedMap<Integer, List<ShreddedPath>> byColumn() {
        return paths.stream().collect(Collectors.groupingBy(ShreddedPath::column, TreeMap::new, Collectors.toList()));
    }
}
